set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8/unchecked.h REQUIRED)
include_directories(SYSTEM ${RAPIDJSON_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})

# Linked statically: with the shared library the program starts ten times slower.
find_package(LLVM 14 REQUIRED CONFIG HINTS /usr/lib/llvm-14)
add_library(vmcore_llvm INTERFACE)
target_include_directories(vmcore_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(vmcore_llvm INTERFACE LLVMObject)
