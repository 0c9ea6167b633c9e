#include "hotspot/class_files/pool_reader.hpp"

#include "hotspot/classes/metadata.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

/// From 100 on, the VM has tags of its own for entries that are unresolved or failed to resolve.
PoolTag standard_tag(std::uint8_t tag, Address pool) {
  constexpr std::size_t kFirstOwn = 100;
  constexpr std::array kOwn{PoolTag::class_name, PoolTag::unused,        PoolTag::unused,
                            PoolTag::class_name, PoolTag::method_handle, PoolTag::method_type,
                            PoolTag::dynamic};
  const auto standard =
      tag - kFirstOwn < kOwn.size() ? kOwn.at(tag - kFirstOwn) : static_cast<PoolTag>(tag);
  if (tag == 0 || !name_of(standard).empty()) return standard;
  throw CorruptData(pool, fmt::format("the constant pool at {} has the unknown tag {}", pool, tag));
}

class PoolReader {
 public:
  PoolReader(const Vm& vm, const Capability& fields, const StructPtr& pool)
      : vm_(vm), fields_(fields), pool_(pool) {}

  ConstantPool read() && {
    const std::uint64_t length =
        checked_count(pool_.integer(fields_.member("ConstantPool::_length")), UINT16_MAX,
                      pool_.address(), "the length of the constant pool");
    std::vector<std::uint8_t> tag_scratch;
    std::vector<std::uint8_t> scratch;
    Cursor tags =
        vm_.metadata().array(pool_.pointer(fields_.member("ConstantPool::_tags")), 1, tag_scratch);
    const Bytes words = vm_.memory().bytes(pool_.address() + fields_.size_of("ConstantPool"),
                                           length * kWord, scratch);
    entries_.resize(length);
    for (std::size_t i = 0; i < length; ++i) {
      const auto bits = load<std::uint64_t>(&words[i * kWord]);
      entries_[i] = {standard_tag(tags.read<std::uint8_t>(), pool_.address()),
                     static_cast<std::uint16_t>(bits), static_cast<std::uint16_t>(bits >> 16),
                     bits};
      if (entries_[i].tag == PoolTag::utf8) index_of_symbol_.emplace(Address(bits), i);
    }
    const bool classes_have_indexes = fields_.has("ConstantPool::_resolved_klasses");
    for (std::size_t i = 1; i < length; ++i) restore(i, classes_have_indexes);
    return {std::move(entries_), pool_.address()};
  }

 private:
  /// A symbol's lowest bit may be a flag.
  std::uint16_t utf8_of(Address symbol) {
    symbol = Address(symbol.value() & ~1ULL);
    const auto [found, is_new] = index_of_symbol_.try_emplace(symbol, entries_.size());
    if (is_new) entries_.push_back({.tag = PoolTag::utf8, .text = text_of(symbol)});
    return found->second;
  }

  /// A pool can make the same long symbol every one of its entries.
  std::string text_of(Address symbol) {
    constexpr std::uint64_t kMostTextBytes = 1U << 28;
    std::string text = symbol ? vm_.metadata().raw_symbol(symbol) : "";
    checked_count(text_bytes_ += std::ssize(text), kMostTextBytes, pool_.address(),
                  "the size of the constant pool's texts");
    return text;
  }

  void restore(std::size_t index, bool classes_have_indexes) {
    const PoolTag tag = entries_[index].tag;
    const PoolTag before = entries_[index - 1].tag;
    const Address stored(entries_[index].bits);
    std::uint16_t first = entries_[index].first;
    if (tag == PoolTag::utf8) {
      entries_[index].text = text_of(stored);
    } else if (tag == PoolTag::unused && before != PoolTag::int64 && before != PoolTag::float64) {
      entries_[index].tag = PoolTag::utf8;  // a class file can have no gap
    } else if (tag == PoolTag::class_name && classes_have_indexes) {
      first = entries_[index].second;
    } else if (tag == PoolTag::class_name && stored.value() % 2 == 0) {
      first = utf8_of(vm_.at(stored).pointer(fields_.member("Klass::_name")));
    } else if (tag == PoolTag::class_name || tag == PoolTag::string) {
      first = utf8_of(stored);
    }
    entries_[index].first = first;
  }

  const Vm& vm_;
  const Capability& fields_;
  StructPtr pool_;
  std::vector<PoolEntry> entries_;
  std::unordered_map<Address, std::size_t> index_of_symbol_;
  std::int64_t text_bytes_ = 0;
};

}  // namespace

ConstantPool read_constant_pool(const Vm& vm, const Capability& fields, const StructPtr& pool) {
  return PoolReader(vm, fields, pool).read();
}

std::string read_bootstrap_methods(const Vm& vm, const Capability& fields, const StructPtr& pool) {
  constexpr std::uint64_t kMostBytes = 1U << 26;
  const Metadata& metadata = vm.metadata();
  std::vector<std::uint32_t> starts;
  std::vector<std::uint16_t> numbers;
  if (fields.has("ConstantPool::_bsm_entries")) {
    const StructPtr entries = pool.embedded(fields.member("ConstantPool::_bsm_entries"));
    starts = metadata.elements<std::uint32_t>(
        entries.pointer(fields.member("BSMAttributeEntries::_offsets")));
    numbers = metadata.elements<std::uint16_t>(
        entries.pointer(fields.member("BSMAttributeEntries::_bootstrap_methods")));
  } else {
    // The one array begins with each method's start in it, which takes two elements.
    numbers =
        metadata.elements<std::uint16_t>(pool.pointer(fields.member("ConstantPool::_operands")));
    for (std::size_t i = 0; i + 1 < numbers.size() && (i == 0 || i < starts.front()); i += 2)
      starts.push_back(numbers[i] | std::uint32_t{numbers[i + 1]} << 16);
  }
  if (starts.empty()) return {};
  ClassBytes out;
  out.u2(starts.size());
  for (const std::size_t start : starts) {
    if (start + 2 > numbers.size() || start + 2 + numbers[start + 1] > numbers.size() ||
        out.bytes.size() > kMostBytes) {
      throw CorruptData(pool.address(), fmt::format("the bootstrap methods of the constant pool at "
                                                    "{} do not fit their array",
                                                    pool.address()));
    }
    out.u2(numbers[start]).list(std::span(numbers).subspan(start + 2, numbers[start + 1]));
  }
  return out.bytes;
}

}  // namespace vmcore::hotspot
