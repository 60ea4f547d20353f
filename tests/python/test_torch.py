"""Tensors and gradients, on the CPU and on a GPU."""

import numpy as np
import pytest
import torch
from systems import assert_close, assert_solves, noise, poisson, scattered

import halosparse

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
MATRICES = {"symmetric": poisson(3), "general": scattered(9)}


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


@pytest.fixture
def solvers(monkeypatch):
    """The solvers that halosparse.torch sets up."""
    made = []

    def make(*arguments, **settings):
        made.append(halosparse.Solver(*arguments, **settings))
        return made[-1]

    monkeypatch.setattr(halosparse.torch, "Solver", make)
    return made


def tensor_of(A, device):
    arrays = (torch.tensor(array, device=device) for array in (A.indptr, A.indices, A.data))
    return torch.sparse_csr_tensor(*arrays, A.shape, check_invariants=True)


@pytest.mark.parametrize("indices", [torch.int32, torch.int64])
def test_vectors_come_back_as_the_kind_that_went_in(indices, device):
    A, b = scattered(20), noise(20)
    given = tensor_of(A, device)
    pattern = given.crow_indices().to(indices), given.col_indices().to(indices)
    given = torch.sparse_csr_tensor(*pattern, given.values(), A.shape, check_invariants=True)
    for matrix in given, A:
        x = halosparse.solve(matrix, torch.tensor(b, device=device))
        assert (x.device.type, x.dtype) == (device, torch.float64)
        assert_solves(A, x.cpu().numpy(), b)
    assert type(halosparse.solve(given, b)) is np.ndarray


def test_views_and_other_types_are_read_rightly(device):
    A = scattered(20)
    matrix = halosparse.Matrix(tensor_of(A, device))
    table = torch.tensor(noise(21, 20), device=device)
    negated = torch.complex(table[0], table[1]).conj().imag
    for x in table[1:], table[1:, 3], table.T, negated, table[0].bfloat16(), (9 * table[0]).int():
        assert_close((matrix @ x).cpu().numpy(), A @ np.array(x.tolist()))


def test_new_values_and_a_guess(device):
    A, b = scattered(20), noise(20)
    given, right = tensor_of(A, device), torch.tensor(b, device=device)
    solver = halosparse.Solver(given)
    solver.update(3 * given.values())
    assert_solves(3 * A, solver.solve(right, x0=right).cpu().numpy(), b)
    with pytest.raises(TypeError, match="same kind"):
        solver.solve(right, x0=b)


def test_wrong_tensors_are_refused():
    A, b = tensor_of(poisson(2), "cpu"), torch.ones(4)
    for matrix, vector, phrase in [
        (A.to_dense(), b, "to_sparse_csr"),
        (A.to_sparse_coo(), b, "to_sparse_csr"),
        (A.to(torch.complex128), b, "real numbers"),
        (A, b * 1j, "real numbers"),
        (A, b.to_sparse(), "dense"),
        (A, b.to("meta"), "CPU or a CUDA"),
        (A, b.clone().requires_grad_(), "halosparse.torch.solve"),
        (A.clone().requires_grad_(), b, "halosparse.torch.solve"),
    ]:
        with pytest.raises(TypeError, match=phrase):
            halosparse.solve(matrix, vector)
    with pytest.raises(TypeError, match="CSR tensor"):
        halosparse.torch.solve(poisson(2), b)
    with pytest.raises(TypeError, match="b must be a tensor"):
        halosparse.torch.solve(A, b.numpy())
    with pytest.raises(ValueError, match="values"):
        halosparse.torch.solve(A, b, values=A.values()[1:])


@pytest.mark.parametrize("columns", [(), (2,)])
@pytest.mark.parametrize("name", MATRICES)
def test_gradients_agree_with_differences(name, columns, device):
    A = tensor_of(MATRICES[name], device)
    values = A.values().clone().requires_grad_()
    b = torch.tensor(noise(9, *columns), device=device, requires_grad=True)

    def solve(values, b):
        return halosparse.torch.solve(A, b, values=values, method="gmres", rtol=1e-13)

    assert torch.autograd.gradcheck(solve, (values, b))


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
@pytest.mark.parametrize("name", MATRICES)
def test_a_matrix_s_gradient_is_the_dense_one_on_its_pattern(name, dtype, device):
    A = tensor_of(MATRICES[name], device).to(dtype).requires_grad_()
    dense = A.detach().to_dense().requires_grad_()
    b = torch.tensor(noise(9), device=device, dtype=dtype)
    halosparse.torch.solve(A, b).square().sum().backward()
    torch.linalg.solve(dense, b).square().sum().backward()
    assert A.grad.layout == torch.sparse_csr
    torch.testing.assert_close(A.grad.to_dense(), dense.grad * (dense != 0), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(("skew", "set_ups"), [(0, 1), (2**-52, 1), (1e-9, 2)])
def test_only_a_symmetric_matrix_keeps_its_set_up(skew, set_ups, solvers, device):
    A = poisson(4)
    A[0, 1] += skew
    b = torch.tensor(noise(16), device=device, requires_grad=True)
    halosparse.torch.solve(tensor_of(A, device), b).sum().backward()
    assert len(solvers) == set_ups
    assert_solves(A.T, b.grad.cpu().numpy(), np.ones(16))


def test_a_large_gradient_makes_nothing_dense(device):
    A = tensor_of(poisson(400), device)
    scale = torch.tensor(2.0, dtype=torch.float64, device=device, requires_grad=True)
    b = torch.ones(400**2, dtype=torch.float64, device=device)
    total = halosparse.torch.solve(A, b, values=scale * A.values()).sum()
    total.backward()
    assert scale.grad.item() == pytest.approx(-total.item() / 2)


@needs_gpu
def test_work_follows_the_current_stream():
    A, x = poisson(100), noise(10000)
    matrix, source = halosparse.Matrix(tensor_of(A, "cuda")), torch.tensor(x, device="cuda")
    late = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        late.copy_(source)
        assert_close((matrix @ late).cpu().numpy(), A @ x)
