find_package(Threads REQUIRED)

# The tests link these objects again, with faults injected.
add_library(hsp_command_objects OBJECT
    main.c
    arguments/arguments.c arguments/command.c arguments/flags.c arguments/help.c
    arguments/nearest.c arguments/reference.c
    commands/convert.c commands/info.c commands/multiply.c commands/outcome.c commands/partition.c
    commands/solve.c
    commands/bench/arrays.c commands/bench/solution.c
    commands/bench/bench.c commands/bench/check.c commands/bench/iteration.c commands/bench/plan.c
    commands/bench/probe.c commands/bench/product.c commands/bench/setup.c commands/bench/syntax.c commands/bench/table.c
    commands/bench/timing.c commands/bench/trial.c commands/bench/update.c
    commands/doctor/compare.c commands/doctor/doctor.c commands/doctor/inventory.c
    commands/doctor/self_test.c
    output/display.c output/failure.c output/json.c output/progress.c
    process/interrupt.c process/launch.c process/ranks.c
    session/dense.c session/describe.c session/files.c session/pool.c session/room.c
    session/session.c)
target_include_directories(hsp_command_objects PRIVATE ..)
target_link_libraries(hsp_command_objects PUBLIC halosparse hsp_cjson OpenMP::OpenMP_C
                      Threads::Threads m)

add_executable(halosparse_command)
target_link_libraries(halosparse_command PRIVATE hsp_command_objects)
set_target_properties(halosparse_command PROPERTIES OUTPUT_NAME halosparse)

add_custom_target(options-page
    COMMAND halosparse_command help options > ${PROJECT_SOURCE_DIR}/docs/options.md
    COMMENT "Writing docs/options.md")
