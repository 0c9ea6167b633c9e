#include "hotspot/classes/metadata.hpp"

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {

Metadata::Metadata(const Vm& vm) : memory_(vm.memory()) {
  const Capability fields = vm.capability("metadata");
  symbol_length_ = fields.member("Symbol::_length");
  symbol_body_ = fields.member("Symbol::_body");
  array_length_ = fields.member("Array<int>::_length");
  array_data_ = fields.member("Array<u1>::_data");
  constants_ = fields.member("InstanceKlass::_constants");
  pool_length_ = fields.member("ConstantPool::_length");
  pool_size_ = fields.size_of("ConstantPool");
  vm_symbols_ = fields.static_address("Symbol::_vm_symbols[0]");
  vm_symbol_count_ = fields.constant("vmSymbols::SID_LIMIT");
}

std::string Metadata::symbol(Address symbol) const {
  return from_modified_utf8(raw_symbol(symbol));
}

std::string Metadata::raw_symbol(Address symbol) const {
  const auto length = memory_.read<std::uint16_t>(symbol + symbol_length_.offset);
  std::vector<std::uint8_t> scratch;
  return std::string(as_text(memory_.bytes(symbol + symbol_body_.offset, length, scratch)));
}

std::string Metadata::vm_symbol(std::uint64_t index) const {
  if (index >= vm_symbol_count_) {
    throw CorruptData(vm_symbols_, fmt::format("the VM has no symbol number {}", index));
  }
  return symbol(memory_.pointer(vm_symbols_ + index * kWord));
}

StructPtr Metadata::constant_pool_of(const JavaClass& java_class) const {
  return StructPtr(memory_, java_class.address).follow(constants_);
}

std::string Metadata::pool_symbol(const StructPtr& pool, std::uint64_t index) const {
  if (static_cast<std::int64_t>(index) >= pool.integer(pool_length_)) {
    throw CorruptData(pool.address(), fmt::format("the constant pool at {} has no entry {}",
                                                  pool.address(), index));
  }
  return symbol(memory_.pointer(pool.address() + pool_size_ + index * kWord));
}

bool Metadata::pool_has_entry(const StructPtr& pool, Address entry) const {
  std::vector<std::uint8_t> scratch;
  const std::uint64_t length = pool.integer(pool_length_) & UINT16_MAX;
  const Bytes entries = memory_.bytes(pool.address() + pool_size_, length * kWord, scratch);
  for (std::size_t at = 0; at < entries.size(); at += kWord) {
    if (load<Address>(&entries[at]) == entry) return true;
  }
  return false;
}

Cursor Metadata::array(Address array, unsigned element_bytes,
                       std::vector<std::uint8_t>& scratch) const {
  constexpr std::uint64_t kLongest = 1U << 24;
  const StructPtr header(memory_, array);
  const std::uint64_t length =
      checked_count(header.integer(array_length_), kLongest, array, "the length of the array");
  const Address data = array + align_up(array_data_.offset, element_bytes);
  return Cursor(memory_.bytes(data, length * element_bytes, scratch), data);
}

std::uint32_t read_unsigned5(Cursor& stream, unsigned bias) {
  constexpr unsigned kFirstHighByte = 192;
  std::uint32_t number = 0;
  for (unsigned i = 0; i < 5; ++i) {
    const unsigned byte = stream.read<std::uint8_t>();
    if (byte < bias) {
      throw CorruptData(stream.address(),
                        fmt::format("a compressed integer is cut short at {}", stream.address()));
    }
    number += (byte - bias) << (6 * i);
    if (byte < kFirstHighByte) break;
  }
  return number;
}

}  // namespace vmcore::hotspot
