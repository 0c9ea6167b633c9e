# What the elf layer links to read compressed cores. The shared libarchive would load libxml2, ICU
# and nettle at every start; the static one needs only the decompressors that are used.
find_path(ARCHIVE_INCLUDE_DIR archive.h REQUIRED)
find_library(ARCHIVE_LIBRARY libarchive.a REQUIRED)
find_library(ZSTD_LIBRARY NAMES zstd libzstd.so.1 REQUIRED)
find_library(LZ4_LIBRARY NAMES lz4 liblz4.so.1 REQUIRED)
find_library(LZMA_LIBRARY NAMES lzma liblzma.so.5 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(vmcore_unpack INTERFACE)
target_include_directories(vmcore_unpack SYSTEM INTERFACE ${ARCHIVE_INCLUDE_DIR})
target_link_libraries(vmcore_unpack INTERFACE ${ARCHIVE_LIBRARY} ${ZSTD_LIBRARY} ${LZ4_LIBRARY}
                                              ${LZMA_LIBRARY} ZLIB::ZLIB)
