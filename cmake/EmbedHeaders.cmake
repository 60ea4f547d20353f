# cmake -DOUTPUT=file -DROOT=folder -DHEADERS=a,b -P EmbedHeaders.cmake
# Writes headers as C strings, for NVRTC. Those in a folder named rtc stand in for system headers.
string(REPLACE , ";" HEADERS ${HEADERS})
foreach(header IN LISTS HEADERS)
    file(READ ${ROOT}/${header} bytes HEX)
    string(REGEX REPLACE "(..)" "(char)0x\\1," bytes ${bytes})
    string(REGEX REPLACE ".*/rtc/" "" name ${header})
    string(APPEND names "\"${name}\",\n")
    string(APPEND texts "(const char[]){${bytes} 0},\n")
endforeach()
file(WRITE ${OUTPUT} "static const char *const header_names[] = {\n${names}};\n"
                     "static const char *const header_texts[] = {\n${texts}};\n")
