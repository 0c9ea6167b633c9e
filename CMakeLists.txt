cmake_minimum_required(VERSION 3.25)
project(vmcore VERSION 0.1.0 LANGUAGES C CXX)

option(VMCORE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(VMCORE_FUZZ "Link the libFuzzer targets; needs clang" OFF)
option(VMCORE_TESTS "Build the unit tests" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Unpack.cmake)
include(cmake/Unwind.cmake)
include(cmake/LineEditing.cmake)
include(cmake/Layers.cmake)
include(cmake/EmbedStructs.cmake)
include(cmake/EmbedPage.cmake)
include(cmake/Commands.cmake)

# Each layer may use only those before it; tests/test_layers.py checks the includes.
vmcore_layer(base PUBLIC fmt::fmt PRIVATE spdlog::spdlog Threads::Threads)
vmcore_layer(memory PUBLIC vmcore_base)
vmcore_layer(elf PUBLIC vmcore_memory PRIVATE vmcore_llvm vmcore_unpack vmcore_unwind)
vmcore_layer(layout PUBLIC vmcore_memory)
vmcore_layer(model PUBLIC vmcore_layout vmcore_elf)
vmcore_layer(hotspot PUBLIC vmcore_model vmcore_elf)
vmcore_layer(openj9 PUBLIC vmcore_model vmcore_elf)
vmcore_layer(analysis PUBLIC vmcore_model vmcore_elf)
vmcore_layer(formats PUBLIC vmcore_analysis PRIVATE ZLIB::ZLIB)
vmcore_layer(dump PUBLIC vmcore_hotspot vmcore_openj9 vmcore_formats)
vmcore_layer(report PUBLIC vmcore_dump)
vmcore_layer(cli PUBLIC vmcore_report PRIVATE Boost::program_options vmcore_line_editing)

vmcore_embed_structs(vmcore_layout)
vmcore_embed_page(vmcore_report)
vmcore_register_commands(vmcore_cli)
target_compile_definitions(vmcore_cli PRIVATE VMCORE_VERSION="${PROJECT_VERSION}")

add_executable(vmcore-analyze src/cli/main.cpp)
target_include_directories(vmcore-analyze PRIVATE src)
target_link_libraries(vmcore-analyze PRIVATE vmcore_cli)

include(cmake/Python.cmake)

include(cmake/Install.cmake)

if(VMCORE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(fuzz)
endif()
