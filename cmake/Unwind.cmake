# What the elf layer links to unwind native stacks: libdw's reader of DWARF, and a demangler.
# Nothing calls libdwfl, the part of that library that can ask debuginfod.
find_library(LIBDW dw REQUIRED)
find_library(LIBELF elf REQUIRED)
add_library(vmcore_unwind INTERFACE)
target_link_libraries(vmcore_unwind INTERFACE ${LIBDW} ${LIBELF} LLVMDemangle)

# <elf.h> defines as macros the names that LLVM declares, so the two cannot share a unity build.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/elf/call_frames.cpp
                            ${PROJECT_SOURCE_DIR}/src/elf/dwarf_file.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
