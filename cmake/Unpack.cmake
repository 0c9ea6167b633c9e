# What the elf layer links to read packed cores. The shared libarchive would load libxml2, ICU and
# nettle at every start; the static one needs only what its zip reader uses.
find_path(ARCHIVE_INCLUDE_DIR archive.h REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(LZ4_INCLUDE_DIR lz4frame.h REQUIRED)
find_path(LZMA_INCLUDE_DIR lzma.h REQUIRED)
find_path(NETTLE_INCLUDE_DIR nettle/base64.h REQUIRED)
find_library(ARCHIVE_LIBRARY libarchive.a REQUIRED)
find_library(NETTLE_LIBRARY libnettle.a REQUIRED)
find_library(BZ2_LIBRARY bz2 REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(LZMA_LIBRARY lzma REQUIRED)
find_package(ZLIB REQUIRED)

add_library(vmcore_unpack INTERFACE)
target_include_directories(vmcore_unpack SYSTEM INTERFACE ${ARCHIVE_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR}
                           ${LZ4_INCLUDE_DIR} ${LZMA_INCLUDE_DIR} ${NETTLE_INCLUDE_DIR})
target_link_libraries(vmcore_unpack INTERFACE ${ARCHIVE_LIBRARY} ${NETTLE_LIBRARY} ${BZ2_LIBRARY}
                      ${ZSTD_LIBRARY} ${LZ4_LIBRARY} ${LZMA_LIBRARY} ZLIB::ZLIB)
