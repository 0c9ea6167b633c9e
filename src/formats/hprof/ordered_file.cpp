#include "formats/hprof/ordered_file.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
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

/// A ring of parts that are made but not yet written. The kernel lets one thread at a time write to
/// a file, and the others would spin: here they leave their part to that thread and make the next.
class PartQueue {
 public:
  PartQueue(unsigned slots, std::function<void(std::string_view)> write)
      : ready_(slots), write_(std::move(write)) {}

  /// False if the file is given up.
  bool await_slot(std::size_t index) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return index < written_ + ready_.size() || has_failed_; });
    return !has_failed_;
  }

  void deliver(std::size_t index, std::string_view bytes) {
    std::unique_lock lock(mutex_);
    ready_[index % ready_.size()] = bytes;
    // The slot in turn is empty while it is being written, which keeps other threads out.
    while (const auto part = std::exchange(ready_[written_ % ready_.size()], std::nullopt)) {
      lock.unlock();
      write_(*part);
      lock.lock();
      ++written_;
      changed_.notify_all();
    }
  }

  void give_up() {
    const std::scoped_lock lock(mutex_);
    has_failed_ = true;
    changed_.notify_all();
  }

 private:
  std::vector<std::optional<std::string_view>> ready_;
  std::function<void(std::string_view)> write_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t written_ = 0;
  bool has_failed_ = false;
};

}  // namespace

void OrderedFile::append(std::string_view bytes) {
  append(1, 1, [&](std::size_t, unsigned) { return bytes; });
}

void OrderedFile::append(std::size_t parts, unsigned jobs, const MakePart& make) {
  const bool is_empty = size_ == 0;
  std::vector<std::string> packed(slots_for(jobs));
  PartQueue queue(packed.size(), [&](std::string_view bytes) {
    file_.append(bytes);
    size_ += bytes.size();
  });
  parallel_for(parts, jobs, [&](std::size_t index, unsigned) {
    const unsigned slot = index % packed.size();
    try {
      if (!queue.await_slot(index)) return;
      const std::string_view bytes = make(index, slot);
      queue.deliver(index,
                    gzip_ ? gzip_blocks(bytes, is_empty && index == 0, packed[slot]) : bytes);
    } catch (...) {
      queue.give_up();  // or later parts would wait for ever
      throw;
    }
  });
}

std::uint64_t OrderedFile::commit() {
  file_.commit();
  return size_;
}

}  // namespace vmcore::hprof
