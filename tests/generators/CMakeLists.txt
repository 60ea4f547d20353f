foreach(name patterns values)
    hsp_test_program(generated_${name} test_${name}.c whole.c)
    hsp_test(generated_${name} RANKS 1)
endforeach()
