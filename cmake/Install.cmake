# What `cmake --install` and CPack's .deb hold: the program with its manual, and the C++ library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_executable(vmcore-manual src/cli/manual/main.cpp)
target_include_directories(vmcore-manual PRIVATE src)
target_link_libraries(vmcore-manual PRIVATE vmcore_cli)
set(man_page ${PROJECT_BINARY_DIR}/generated/vmcore-analyze.1)
set(completion ${PROJECT_BINARY_DIR}/generated/vmcore-analyze.bash)
add_custom_command(OUTPUT ${man_page} ${completion} DEPENDS vmcore-manual
                   COMMAND vmcore-manual ${man_page} ${completion})
add_custom_target(manual ALL DEPENDS ${man_page} ${completion})

set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/vmcore-analyze)
install(TARGETS vmcore-analyze COMPONENT program)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${completion} RENAME vmcore-analyze COMPONENT program
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md DESTINATION ${manual_folder} COMPONENT program)
install(DIRECTORY docs examples DESTINATION ${manual_folder} COMPONENT program OPTIONAL
        PATTERN __pycache__ EXCLUDE)

# The layers are static, so their users also link what they use.
get_property(exported GLOBAL PROPERTY VMCORE_LAYERS)
list(REMOVE_ITEM exported vmcore_query vmcore_launcher vmcore_triage vmcore_cli)
add_library(vmcore INTERFACE)
target_link_libraries(vmcore INTERFACE ${exported})
target_compile_features(vmcore INTERFACE cxx_std_20)
list(APPEND exported vmcore vmcore_llvm vmcore_unpack vmcore_unwind)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vmcore)
install(TARGETS ${exported} EXPORT vmcore COMPONENT library
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/vmcore COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/vmcore TYPE INCLUDE COMPONENT library)
install(EXPORT vmcore NAMESPACE vmcore:: FILE vmcoreTargets.cmake DESTINATION ${package_folder}
        COMPONENT library)
write_basic_package_version_file(generated/vmcoreConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/vmcoreConfig.cmake ${PROJECT_BINARY_DIR}/generated/vmcoreConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME vmcore-analyze)
set(CPACK_PACKAGE_CONTACT "The vmcore-analyze maintainers <root@localhost>" CACHE STRING
    "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "post-mortem analyzer of JVM core dumps")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Explains a HotSpot JVM's core dump from the core alone: the crash, threads,
heap, leaks and corruption. Includes the Python module and the C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only `script` needs Python, and only find_package(vmcore) the headers and static libraries.
if(Python3_Interpreter_FOUND)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR})
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, python3-distributed, libarchive-dev, \
libbz2-dev, libdw-dev, libfmt-dev, liblz4-dev, liblzma-dev, libspdlog-dev, libtinfo-dev, \
libzstd-dev, llvm-14-dev, nettle-dev, zlib1g-dev")
include(CPack)
