// Each format is read by its own library: libarchive does not verify gzip's CRC, refuses large zstd
// windows, and takes a damaged start of a later member for the end of the file.

#include <fmt/format.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "elf/packed/layer.hpp"

namespace vmcore::elf {
namespace {

/// What one call of a library did.
struct DecodeStep {
  std::size_t read = 0;
  std::size_t written = 0;
  bool ends_member = false;  ///< and its check has passed
};

/// zstd and lz4 share these frames, which hold no content.
bool starts_skippable_frame(std::string_view start) {
  return start.size() >= 4 && (start[0] & 0xf0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
}

class GzipDecoder {
 public:
  static bool starts_member(std::string_view start) { return start.starts_with("\x1f\x8b\x08"); }

  GzipDecoder() {
    constexpr int kWithGzipHeader = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() { inflateEnd(&stream_); }

  DecodeStep decode(Bytes input, std::span<std::uint8_t> output) {
    stream_.next_in = const_cast<std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = output.data();
    stream_.avail_out = output.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw DamagedPacking(
          fmt::format("gzip: {}", stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    const DecodeStep step{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                          status == Z_STREAM_END};
    if (step.ends_member) inflateReset(&stream_);
    return step;
  }

 private:
  z_stream stream_{};
};

class ZstdDecoder {
 public:
  static bool starts_member(std::string_view start) {
    return start.starts_with("\x28\xb5\x2f\xfd") || starts_skippable_frame(start);
  }

  ZstdDecoder() : stream_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!stream_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  DecodeStep decode(Bytes input, std::span<std::uint8_t> output) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(status) != 0)
      throw DamagedPacking(fmt::format("zstd: {}", ZSTD_getErrorName(status)));
    return {in.pos, out.pos, status == 0};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_;
};

class XzDecoder {
 public:
  static bool starts_member(std::string_view start) { return start.starts_with("\xfd\x37zXZ"); }

  XzDecoder() { start_member(); }
  ~XzDecoder() { lzma_end(&stream_); }

  DecodeStep decode(Bytes input, std::span<std::uint8_t> output) {
    stream_.next_in = input.data();
    stream_.avail_in = input.size();
    stream_.next_out = output.data();
    stream_.avail_out = output.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
      throw DamagedPacking("xz: invalid data, or a wrong checksum");
    const DecodeStep step{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                          status == LZMA_STREAM_END};
    if (step.ends_member) start_member();
    return step;
  }

 private:
  void start_member() {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  lzma_stream stream_{};
};

class Lz4Decoder {
 public:
  static bool starts_member(std::string_view start) {
    return start.starts_with("\x04\x22\x4d\x18") || starts_skippable_frame(start);
  }

  Lz4Decoder() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&stream_, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
  }
  ~Lz4Decoder() { LZ4F_freeDecompressionContext(stream_); }

  DecodeStep decode(Bytes input, std::span<std::uint8_t> output) {
    DecodeStep step{input.size(), output.size()};
    const std::size_t status =
        LZ4F_decompress(stream_, output.data(), &step.written, input.data(), &step.read, nullptr);
    if (LZ4F_isError(status) != 0) {
      // The shared library gives its errors only by name.
      const std::string_view error = LZ4F_getErrorName(status);
      if (error == "ERROR_allocation_failed") throw std::bad_alloc();
      throw DamagedPacking(fmt::format("lz4: {}", error));
    }
    step.ends_member = status == 0;
    return step;
  }

 private:
  LZ4F_dctx* stream_ = nullptr;
};

constexpr std::size_t kLongestMagic = 8;

template <class Decoder>
class CompressedLayer final : public Layer {
 public:
  explicit CompressedLayer(Layer& packed) : packed_(packed) {}

 private:
  void fill(Room& room) override {
    if (is_between_members_) return find_member();
    // zlib counts in 32 bits.
    constexpr std::size_t kMostInput = 1U << 30;
    const Bytes input = packed_.peek();
    const DecodeStep step = decoder_.decode(input.first(std::min(input.size(), kMostInput)), room);
    packed_.consume(step.read);
    room = room.subspan(step.written);
    is_between_members_ = step.ends_member;
    if (!step.ends_member && step.read == 0 && step.written == 0) end_early();
  }

  void find_member() {
    const std::string_view rest = as_text(packed_.peek(kLongestMagic));
    if (rest.empty()) {
      end();
    } else if (rest.front() == '\0') {  // xz and tapes pad with zeros
      packed_.consume(std::min(rest.find_first_not_of('\0'), rest.size()));
    } else if (Decoder::starts_member(rest)) {
      is_between_members_ = false;
    } else {
      end_early("is followed by unknown bytes");
    }
  }

  Layer& packed_;
  Decoder decoder_;
  bool is_between_members_ = false;
};

template <class Decoder, class... Others>
std::unique_ptr<Layer> open_first_that_fits(Layer& packed) {
  if (Decoder::starts_member(as_text(packed.peek(kLongestMagic))))
    return std::make_unique<CompressedLayer<Decoder>>(packed);
  if constexpr (sizeof...(Others) != 0) return open_first_that_fits<Others...>(packed);
  return nullptr;
}

}  // namespace

std::unique_ptr<Layer> open_compressed(Layer& packed) {
  return open_first_that_fits<ZstdDecoder, GzipDecoder, XzDecoder, Lz4Decoder>(packed);
}

}  // namespace vmcore::elf
