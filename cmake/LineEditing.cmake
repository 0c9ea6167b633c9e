# What the shell links for its prompt. It is static, so that no other command pays to load it.
find_path(EDIT_INCLUDE_DIR histedit.h REQUIRED)
find_library(EDIT_LIBRARY libedit.a REQUIRED)
find_library(BSD_LIBRARY libbsd.a REQUIRED)
find_library(MD_LIBRARY libmd.a REQUIRED)
find_library(TINFO_LIBRARY tinfo REQUIRED)

add_library(vmcore_line_editing INTERFACE)
target_include_directories(vmcore_line_editing SYSTEM INTERFACE ${EDIT_INCLUDE_DIR})
target_link_libraries(vmcore_line_editing INTERFACE ${EDIT_LIBRARY} ${BSD_LIBRARY} ${MD_LIBRARY}
                                                    ${TINFO_LIBRARY})
