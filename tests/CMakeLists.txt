find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_include_directories(unit-tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(unit-tests PRIVATE vmcore_cli GTest::gmock GTest::gtest_main rapidcheck)
# Optimizing the tests themselves only makes the build slower.
target_compile_options(unit-tests PRIVATE -O0)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(unit-tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h>
    <filesystem> <mutex> <span>)
endif()
# A fixed seed makes the property tests repeatable.
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
