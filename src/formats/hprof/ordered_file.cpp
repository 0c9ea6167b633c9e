#include "formats/hprof/ordered_file.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>

#include "vmcore/base/parallel.hpp"

namespace vmcore::hprof {
namespace {

constexpr std::size_t kGzipBlockBytes = 1U << 20;

/// With a comment that gives the size of the blocks, MAT reads a file without unpacking it.
void append_gzip_member(std::string_view block, bool opens_file, std::string& packed) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&stream, deflateEnd);
  std::string comment = fmt::format("HPROF BLOCKSIZE={}", kGzipBlockBytes);
  gz_header header{.comment = reinterpret_cast<Bytef*>(comment.data())};
  if (opens_file) deflateSetHeader(&stream, &header);

  const std::size_t start = packed.size();
  packed.resize(start + deflateBound(&stream, block.size()));
  stream.next_in = reinterpret_cast<const Bytef*>(block.data());
  stream.avail_in = block.size();
  stream.next_out = reinterpret_cast<Bytef*>(&packed[start]);
  stream.avail_out = packed.size() - start;
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::logic_error("zlib broke its bound");
  packed.resize(start + stream.total_out);
}

std::string_view gzip_blocks(std::string_view bytes, bool opens_file, std::string& packed) {
  packed.clear();
  for (std::size_t at = 0; at < bytes.size(); at += kGzipBlockBytes)
    append_gzip_member(bytes.substr(at, kGzipBlockBytes), opens_file && at == 0, packed);
  return packed;
}

}  // namespace

void OrderedFile::append(std::string_view bytes) {
  append(1, 1, [&](std::size_t, unsigned) { return bytes; });
}

void OrderedFile::append(std::size_t parts, unsigned jobs, const MakePart& make) {
  const bool is_empty = size_ == 0;
  std::vector<std::string> packed(jobs);
  std::mutex mutex;
  std::condition_variable turn_passed;
  std::size_t turn = 0;
  // Only the place in the file is taken in turn. Making and writing overlap.
  const auto take_place = [&](std::size_t index, std::uint64_t bytes) {
    std::unique_lock lock(mutex);
    turn_passed.wait(lock, [&] { return turn == index; });
    ++turn;
    turn_passed.notify_all();
    return std::exchange(size_, size_ + bytes);
  };
  parallel_for(parts, jobs, [&](std::size_t index, unsigned worker) {
    std::string_view bytes;
    try {
      bytes = make(index, worker);
      if (gzip_) bytes = gzip_blocks(bytes, is_empty && index == 0, packed[worker]);
    } catch (...) {
      take_place(index, 0);  // or later parts would wait for ever
      throw;
    }
    file_.write_at(take_place(index, bytes.size()), bytes);
  });
}

std::uint64_t OrderedFile::commit() {
  file_.commit();
  return size_;
}

}  // namespace vmcore::hprof
