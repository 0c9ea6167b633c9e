# vmcore_layer(NAME PUBLIC libs... PRIVATE libs...) makes src/NAME the library vmcore_NAME.
function(vmcore_layer name)
  cmake_parse_arguments(LINK "" "" "PUBLIC;PRIVATE" ${ARGN})
  set_property(GLOBAL APPEND PROPERTY VMCORE_LAYERS vmcore_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT sources)
    add_library(vmcore_${name} INTERFACE)
    target_link_libraries(vmcore_${name} INTERFACE ${LINK_PUBLIC})
    return()
  endif()
  add_library(vmcore_${name} STATIC ${sources})
  target_include_directories(vmcore_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(vmcore_${name} PUBLIC ${LINK_PUBLIC} PRIVATE ${LINK_PRIVATE})
  vmcore_precompile_headers(vmcore_${name})
endfunction()

# Parsing the common headers is most of a small file's compile time, so it is done once.
function(vmcore_precompile_headers target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} REUSE_FROM vmcore_headers)
  endif()
endfunction()

if(NOT CMAKE_UNITY_BUILD)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/headers.cpp CONTENT "")
  add_library(vmcore_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
  target_link_libraries(vmcore_headers PRIVATE fmt::fmt)
  target_include_directories(vmcore_headers PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_precompile_headers(vmcore_headers PRIVATE <algorithm> <array> <filesystem> <functional>
    <map> <memory> <mutex> <optional> <set> <span> <string> <unordered_map> <unordered_set>
    <utility> <variant> <vector> <fmt/format.h> <vmcore/base/cursor.hpp> <vmcore/base/datum.hpp>
    <vmcore/base/finding.hpp> <vmcore/base/lazy.hpp> <vmcore/layout/capability.hpp>
    <vmcore/memory/process.hpp> <vmcore/model/java_class.hpp>)
endif()
