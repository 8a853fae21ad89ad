// The whole of libcuda.so.1 and libcudart.so.N as the emulator supplies them. They have only to exist, so that a
// program starts on a machine without NVIDIA's; they depend on the emulator's library, which has the symbols.
