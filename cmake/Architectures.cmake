# hsp_default_architectures(NVCC VARIABLE): the GPUs to compile for, unless the user names others.
#
# Machine code runs on the later GPUs of its generation too, so 80 serves 86 and 89. Each entry is
# kept if that nvcc knows it. Hopper's also carries PTX, which a driver compiles for any later GPU.
function(hsp_default_architectures nvcc variable)
    execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listing
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "sm_[0-9a-z]+" known "${listing}")
    set(chosen "")
    foreach(architecture 70-real 75-real 80-real 90 100-real 120-real)
        string(REPLACE -real "" number ${architecture})
        if(sm_${number} IN_LIST known)
            list(APPEND chosen ${architecture})
        endif()
    endforeach()
    set(${variable} ${chosen} PARENT_SCOPE)
endfunction()
