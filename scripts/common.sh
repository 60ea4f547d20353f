# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(gcc g++ gfortran cmake ninja-build openmpi-bin libopenmpi-dev libcjson-dev
    libfast-float-dev libarchive-dev zlib1g-dev libmatio-dev libmetis-dev libptscotch-dev
    libmumps-dev)
# shellcheck disable=SC2034
test_packages=(libcmocka-dev python3 python3-scipy locales git dpkg-dev file pkg-config
    libhypre-dev octave)
not_installed=()
cache=${XDG_CACHE_HOME:-$HOME/.cache}/halosparse

say() {
    printf '%s\n' "$*" >&2
}

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    command -v apt-get >/dev/null || return 1
    if ((EUID != 0)); then
        command -v sudo >/dev/null || return 1
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt-get: $*"
    # One stale third-party source fails the update, yet leaves the others usable.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# Installs the Debian packages that are missing. Where it cannot, it names them and goes on: a
# cluster has them as modules, and some are optional.
install_packages() {
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} > 0)) && ! apt_install "${missing[@]}"; then
        not_installed+=("${missing[@]}")
        say "Cannot install with apt-get as root: ${missing[*]}"
        say "Going on, in case this machine has them from elsewhere."
        trap name_missing_packages EXIT
    fi
}

name_missing_packages() {
    if (($? != 0)); then
        say "That failed. These Debian packages, or their equivalents, may be what is missing:"
        say "    ${not_installed[*]}"
    fi
}

# The generator is named in the environment, so that a folder made with another one stays usable.
configure() {
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    cmake --preset "$@"
}

# build PRESET [cmake --build options]
build() {
    install_packages "${build_packages[@]}"
    configure "$1"
    cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}"
}

# Enters a Python environment with the pinned tools. It lies in the user's cache.
use_python_tools() {
    local requirements=scripts/requirements.txt
    export VIRTUAL_ENV=$cache/venv
    if ! cmp -s "$requirements" "$VIRTUAL_ENV/requirements.txt"; then
        install_packages python3-venv
        say "Installing into $VIRTUAL_ENV: $(xargs <"$requirements")"
        python3 -m venv --clear "$VIRTUAL_ENV"
        "$VIRTUAL_ENV/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
        cp "$requirements" "$VIRTUAL_ENV/"
    fi
    PATH=$VIRTUAL_ENV/bin:$PATH
}

# Unpacks NAME==VERSION, one of NVIDIA's packages for pip, in the user's cache. Sets wheel_folder.
use_wheel() {
    wheel_folder=$cache/${1/==/-}
    if ! compgen -G "$wheel_folder/*.dist-info" >/dev/null; then
        use_python_tools
        say "Installing into $wheel_folder: $1"
        pip install --quiet --disable-pip-version-check --no-deps --target "$wheel_folder" "$1"
    fi
}

# Points CUSPARSELT_ROOT at cuSPARSELt's header, which no CUDA toolkit has, unless it is set.
use_cusparselt() {
    if [[ -z ${CUSPARSELT_ROOT:-} ]]; then
        use_wheel nvidia-cusparselt-cu13==0.8.0
        export CUSPARSELT_ROOT=$wheel_folder/nvidia/cusparselt
    fi
}

require_program() {
    if ! command -v "$1" >/dev/null; then
        say "$1 is not on PATH. $2"
        exit 3
    fi
}
