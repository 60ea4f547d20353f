/* NVRTC compiles C++, where bool is built in. */
