# What the elf layer links to read compressed cores.
add_library(vmcore_unpack INTERFACE)
