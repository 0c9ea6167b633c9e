# What `query` links. Both are static, so that no other command pays to load them.
find_path(SQLITE_INCLUDE_DIR sqlite3.h REQUIRED)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(SQLITE_LIBRARY libsqlite3.a REQUIRED)
find_library(PCRE2_LIBRARY libpcre2-8.a REQUIRED)

add_library(vmcore_sql INTERFACE)
target_include_directories(vmcore_sql SYSTEM INTERFACE ${SQLITE_INCLUDE_DIR} ${PCRE2_INCLUDE_DIR})
target_link_libraries(vmcore_sql INTERFACE ${SQLITE_LIBRARY} ${PCRE2_LIBRARY} ${CMAKE_DL_LIBS})
