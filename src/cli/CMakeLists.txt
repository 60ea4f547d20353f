find_package(Threads REQUIRED)

add_executable(halosparse_command EXCLUDE_FROM_ALL
    main.c command.c arguments.c nearest.c help.c reference.c launch.c
    failure.c pool.c json.c display.c progress.c dense.c session.c
    solve.c multiply.c info.c partition.c convert.c
    bench/bench.c bench/plan.c bench/probe.c bench/timing.c bench/table.c
    bench/product.c bench/iteration.c bench/update.c)
target_include_directories(halosparse_command PRIVATE ..)
target_link_libraries(halosparse_command PRIVATE halosparse hsp_cjson OpenMP::OpenMP_C
                      Threads::Threads m)
set_target_properties(halosparse_command PROPERTIES OUTPUT_NAME halosparse)

add_custom_target(options-page
    COMMAND halosparse_command help options > ${PROJECT_SOURCE_DIR}/docs/options.md
    COMMENT "Writing docs/options.md")
