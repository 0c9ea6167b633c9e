if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Designated initializers leave out fields on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Werror)
add_link_options(-Wl,--gc-sections -Wl,--as-needed)

# The layers also go into the Python module. Hidden symbols keep their calls direct and inlined.
add_compile_options(-fPIC -fvisibility=hidden -fvisibility-inlines-hidden)

# An object's id is a count of bits, which is otherwise a library call.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mpopcnt)
endif()

if(VMCORE_SANITIZE)
  # -O1 and the checks that are left out would triple the time to compile. ASan covers most of them.
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1")
  # GCC's uninitialized-use analysis misfires on instrumented std::optional and std::variant.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=null,object-size,vptr
                      -fno-sanitize-recover=all -fno-omit-frame-pointer
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(VMCORE_FUZZ)
  # RapidJSON 1.1 has a template member that clang only accepts while it is unused.
  add_compile_options(-fsanitize=fuzzer-no-link -fdelayed-template-parsing
                      -Wno-delayed-template-parsing-in-cxx20 -Wno-deprecated-declarations)
endif()

# GCC 12 reports a false overlap in std::string's operator+ (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
