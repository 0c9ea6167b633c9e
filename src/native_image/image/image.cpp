#include "native_image/image/image.hpp"

#include <bit>

#include "vmcore/base/error.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::native_image {
namespace {

constexpr std::uint32_t kLargestHub = 1024;

/// Hubs lie so densely that many words lead to something that is its own hub. Only the true one
/// also leads, through a String, to its name.
bool probe_name(Image& image) {
  constexpr std::string_view kName = "java.lang.Class";
  for (image.name_offset = kWord; image.name_offset < kLargestHub; image.name_offset += kWord) {
    const Address name = image.reference(image.class_hub + image.name_offset);
    image.string_hub = image.hub_of(name);
    if (!image.string_hub) continue;
    for (const std::uint32_t value_offset : {8U, 16U}) {
      const Address value = image.reference(name + value_offset);
      const auto text =
          image.memory->try_read<std::array<char, kName.size()>>(value + kArrayHeaderBytes);
      image.first_reference = value_offset;
      image.byte_array_hub = image.hub_of(value);
      if (image.byte_array_hub && text && std::string_view(text->data(), text->size()) == kName)
        return true;
    }
  }
  return false;
}

bool probe_layout_word(Image& image) {
  for (image.layout_offset = kWord; image.layout_offset < kLargestHub; image.layout_offset += 4) {
    if (image.layout_of(image.byte_array_hub).bits == LayoutWord::kOfByteArray)
      return image.layout_of(image.string_hub).is_instance() &&
             image.layout_of(image.class_hub).has_elements();
  }
  return false;
}

/// The second chunk's link to the first is the only negative word of its header.
bool probe_chunk_header(Image& image) {
  constexpr std::uint64_t kLargestHeader = 64;
  for (image.previous_offset = 2 * kWord; image.previous_offset < kLargestHeader;
       image.previous_offset += kWord) {
    if (image.word(image.first_chunk + image.chunk_bytes + image.previous_offset) ==
        0 - image.chunk_bytes)
      return true;
  }
  return false;
}

bool probe_class_hub(Image& image, Address object) {
  const Address hub = image.decode(image.word(object) & ~kHeaderFlags);
  const std::uint64_t of_hub = image.word(hub) & ~kHeaderFlags;
  image.class_hub = image.decode(of_hub);
  return hub && of_hub != 0 && (image.word(image.class_hub) & ~kHeaderFlags) == of_hub &&
         probe_name(image) && probe_layout_word(image);
}

/// The tables of the remembered set come first, and take a small part of a chunk.
bool probe_first_object(Image& image, Address chunk) {
  constexpr std::uint64_t kPartsOfChunk = 64;
  for (image.first_object_offset = image.previous_offset + 3 * kWord;
       image.first_object_offset < image.chunk_bytes / kPartsOfChunk;
       image.first_object_offset += kWord) {
    if (probe_class_hub(image, chunk + image.first_object_offset)) return true;
  }
  return false;
}

}  // namespace

std::optional<Image> Image::probe(const AddressSpace& memory, Address first_chunk) {
  constexpr std::uint64_t kLargestChunk = 1U << 24;
  Image image{.memory = &memory, .first_chunk = first_chunk};
  image.chunk_bytes = image.word(first_chunk);
  // Null is the base, so an inaccessible chunk comes first.
  image.base = first_chunk - image.chunk_bytes;
  if (!std::has_single_bit(image.chunk_bytes) || image.chunk_bytes < kLargestPageBytes ||
      image.chunk_bytes > kLargestChunk || first_chunk.value() % image.chunk_bytes != 0 ||
      !probe_chunk_header(image) || !probe_first_object(image, first_chunk))
    return std::nullopt;
  // If the first object is damaged, this has found the second.
  Image of_second = image;
  return probe_first_object(of_second, first_chunk + image.chunk_bytes) &&
                 of_second.first_object_offset < image.first_object_offset
             ? of_second
             : image;
}

Address Image::hub_of(Address object) const {
  const Address hub = decode(word(object) & ~(kUnalignedFlag | kRememberedFlag));
  return object && hub && hub.value() % kWord == 0 && decode(word(hub) & ~kHeaderFlags) == class_hub
             ? hub
             : Address();
}

std::uint64_t Image::size_of(Address object) const {
  const Address hub = hub_of(object);
  const LayoutWord layout = hub ? layout_of(hub) : LayoutWord();
  return layout.has_objects() ? layout.bytes_with(word(object + kWord) >> 32) : 0;
}

std::string Image::class_name_of(Address object) const {
  const Address hub = hub_of(object);
  return hub ? text_of(reference(hub + name_offset)) : "";
}

std::string Image::text_of(Address string) const {
  const Address value = reference(string + first_reference);
  const std::uint64_t length = word(value + kWord) >> 32;
  if (hub_of(string) != string_hub || hub_of(value) != byte_array_hub ||
      length > Limits::kNameBytes)
    return {};
  std::array<std::uint8_t, Limits::kNameBytes> buffer;
  const std::span bytes = std::span(buffer).first(length);
  if (!memory->try_copy(value + kArrayHeaderBytes, bytes)) return {};
  // String.hash comes between the two, unless it fits beside the header.
  const Address coder = string + first_reference + kWord + (has_hash_in_header() ? 0 : 4);
  return memory->try_read<std::uint8_t>(coder) == 0 ? from_latin1(bytes) : from_utf16le(bytes);
}

ArrayBytes Image::elements_of(Address array) const {
  const auto length = memory->read<std::uint32_t>(array + kLengthOffset);
  const Address hub = hub_of(array);
  if (!hub || !layout_of(hub).is_array())
    throw CorruptData(array, fmt::format("no array is at {}", array));
  return {*memory, array + kArrayHeaderBytes,
          std::uint64_t{length} * layout_of(hub).element_bytes()};
}

/// The builder sorts a raw structure's fields by name: end, next, previous, space, top.
ChunkHeader Image::chunk_at(Address chunk) const {
  const auto [next, previous, space, top] =
      memory->read<std::array<std::uint64_t, 4>>(chunk + previous_offset - kWord);
  return {chunk + memory->read<std::uint64_t>(chunk), chunk + top,
          next != 0 ? chunk + next : Address(), previous != 0 ? chunk + previous : Address(),
          space != 0};
}

}  // namespace vmcore::native_image
