find_package(Threads REQUIRED)

# The tests link these objects again, with faults injected.
add_library(hsp_command_objects OBJECT
    main.c command.c arguments.c flags.c nearest.c help.c reference.c launch.c
    failure.c ranks.c pool.c json.c display.c progress.c dense.c session.c describe.c
    solve.c outcome.c multiply.c info.c partition.c convert.c
    files.c interrupt.c room.c doctor.c inventory.c self_test.c
    bench/bench.c bench/plan.c bench/syntax.c bench/trial.c bench/probe.c bench/check.c
    bench/timing.c bench/product.c bench/iteration.c bench/update.c bench/table.c)
target_include_directories(hsp_command_objects PRIVATE ..)
target_link_libraries(hsp_command_objects PUBLIC halosparse hsp_cjson OpenMP::OpenMP_C
                      Threads::Threads m)

add_executable(halosparse_command)
target_link_libraries(halosparse_command PRIVATE hsp_command_objects)
set_target_properties(halosparse_command PROPERTIES OUTPUT_NAME halosparse)

add_custom_target(options-page
    COMMAND halosparse_command help options > ${PROJECT_SOURCE_DIR}/docs/options.md
    COMMENT "Writing docs/options.md")
