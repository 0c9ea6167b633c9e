# The Python package `vmcore`: the files of python/vmcore and the extension from src/python. The
# program only starts an interpreter, so it builds and runs without any of this.
include(GNUInstallDirs)
option(VMCORE_PYTHON "Build the Python module, if Python's and pybind11's headers are there" ON)

# Debian's own Python, since another may come first on PATH and lack Debian's packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.11 COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h)

# Debian's Python searches this folder under both /usr and /usr/local.
set(VMCORE_PYTHON_INSTALL_DIR
    lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/dist-packages
    CACHE STRING "Where the Python package is installed, under the prefix")
cmake_path(ABSOLUTE_PATH VMCORE_PYTHON_INSTALL_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE python_from_program)
cmake_path(RELATIVE_PATH python_from_program BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
set(python_interpreter /usr/bin/python3)
if(Python3_Interpreter_FOUND)
  set(python_interpreter ${Python3_EXECUTABLE})
endif()
# What `script` advises if it finds no module. An interpreter that was built without a sanitizer
# cannot load a module that has one.
set(has_python_module OFF)
if(NOT VMCORE_PYTHON OR VMCORE_SANITIZE OR VMCORE_FUZZ)
  set(python_remedy "use a build with -DVMCORE_PYTHON=ON and no sanitizer")
elseif(NOT Python3_Development.Module_FOUND OR NOT PYBIND11_INCLUDE_DIR)
  set(python_remedy "install python3-dev and pybind11-dev, then build again")
  message(STATUS "No Python module, and so no `script`: ${python_remedy}")
else()
  set(has_python_module ON)
  set(python_remedy "run scripts/build, or install the component python of that build")
endif()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/python_paths.inc @ONLY CONTENT [[
constexpr const char* kConfiguredPython = "@python_interpreter@";
constexpr const char* kInstalledPackages = "@python_from_program@";
constexpr const char* kRemedyWithoutModule = "@python_remedy@";
]])

target_include_directories(vmcore_launcher PRIVATE ${PROJECT_BINARY_DIR}/generated)

set(python_package ${PROJECT_BINARY_DIR}/python/vmcore)
file(MAKE_DIRECTORY ${python_package})
file(GLOB python_files CONFIGURE_DEPENDS
     python/vmcore/*.py python/vmcore/*.pyi python/vmcore/py.typed)
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${python_package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()
install(FILES ${python_files} DESTINATION ${VMCORE_PYTHON_INSTALL_DIR}/vmcore COMPONENT python)

if(NOT has_python_module)
  return()
endif()

# Compiling the package takes a third of a script's start, and a user cannot cache it under /usr.
list(FILTER python_files INCLUDE REGEX "[.]py$")
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/python/compiled DEPENDS ${python_files}
                   COMMAND Python3::Interpreter -E -m compileall -qf --invalidation-mode checked-hash
                           -d vmcore ${python_package}
                   COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/python/compiled)
add_custom_target(python-bytecode ALL DEPENDS ${PROJECT_BINARY_DIR}/python/compiled)
install(DIRECTORY ${python_package}/__pycache__ DESTINATION ${VMCORE_PYTHON_INSTALL_DIR}/vmcore
        COMPONENT python)

file(GLOB python_sources CONFIGURE_DEPENDS src/python/*.cpp)
Python3_add_library(python-module MODULE WITH_SOABI ${python_sources})
# One unit, since pybind11's headers take longer to compile than all of this code.
set_target_properties(python-module PROPERTIES OUTPUT_NAME _native UNITY_BUILD ON
                      LIBRARY_OUTPUT_DIRECTORY ${python_package})
target_include_directories(python-module PRIVATE src)
target_include_directories(python-module SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR})
target_compile_definitions(python-module PRIVATE NDEBUG VMCORE_VERSION="${PROJECT_VERSION}")
# The static LLVM stays private, since other modules of the process may bring their own.
target_link_options(python-module PRIVATE LINKER:--exclude-libs,ALL)
# Some static libraries of the program cannot go into a module. Their shared forms come first.
set(shared_instead -lboost_program_options)
if(TARGET vmcore_line_editing)
  string(APPEND shared_instead ,-ledit)
endif()
target_link_options(python-module PRIVATE
                    LINKER:--push-state,--no-as-needed,${shared_instead},--pop-state)
target_link_libraries(python-module PRIVATE vmcore_cli)
install(TARGETS python-module LIBRARY DESTINATION ${VMCORE_PYTHON_INSTALL_DIR}/vmcore
        COMPONENT python)
