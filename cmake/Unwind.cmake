# What the elf layer links to unwind native stacks.
add_library(vmcore_unwind INTERFACE)
