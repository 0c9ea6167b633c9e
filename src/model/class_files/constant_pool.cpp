#include <algorithm>
#include <array>
#include <bit>

#include "vmcore/base/error.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/class_file.hpp"

namespace vmcore {

std::string_view name_of(PoolTag tag) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"", "Utf8", "", "Integer", "Float", "Long", "Double", "Class", "String", "Fieldref",
       "Methodref", "InterfaceMethodref", "NameAndType", "", "", "MethodHandle", "MethodType",
       "Dynamic", "InvokeDynamic"});
  const auto index = static_cast<std::size_t>(tag);
  return index < kNames.size() ? kNames.at(index) : "";
}

ConstantPool::ConstantPool(std::vector<PoolEntry> entries, Address origin) : origin_(origin) {
  for (PoolEntry& entry : entries) add(std::move(entry));
  for (const PoolEntry& entry : entries_) check(entry);
}

void ConstantPool::check(const PoolEntry& entry) const {
  constexpr unsigned kLastFieldHandle = 4;
  switch (entry.tag) {
    case PoolTag::name_and_type:
      expect(entry.second, PoolTag::utf8);
      [[fallthrough]];
    case PoolTag::class_name:
    case PoolTag::string:
    case PoolTag::method_type:
      expect(entry.first, PoolTag::utf8);
      break;
    case PoolTag::field:
    case PoolTag::method:
    case PoolTag::interface_method:
      expect(entry.first, PoolTag::class_name);
      [[fallthrough]];
    case PoolTag::dynamic:
    case PoolTag::invoke_dynamic:
      expect(entry.second, PoolTag::name_and_type);
      break;
    case PoolTag::method_handle:
      if (at(entry.second).tag != PoolTag::interface_method)
        expect(entry.second, entry.first <= kLastFieldHandle ? PoolTag::field : PoolTag::method);
      break;
    default:
      break;
  }
}

const PoolEntry& ConstantPool::at(std::uint64_t index) const {
  if (index < entries_.size() && entries_[index].tag != PoolTag::unused) return entries_[index];
  throw CorruptData(origin_,
                    fmt::format("the constant pool at {} has no entry {}", origin_, index));
}

std::uint16_t ConstantPool::expect(std::uint64_t index, PoolTag tag) const {
  if (at(index).tag == tag) return index;
  throw CorruptData(origin_, fmt::format("entry {} of the constant pool at {} is a {}, not a {}",
                                         index, origin_, name_of(at(index).tag), name_of(tag)));
}

std::string ConstantPool::text(std::uint64_t index) const {
  return from_modified_utf8(entries_[expect(index, PoolTag::utf8)].text);
}

// The constructor's checks bound the recursion.
std::string ConstantPool::describe(std::uint64_t index) const {
  constexpr std::array kHandles{"",
                                "getField",
                                "getStatic",
                                "putField",
                                "putStatic",
                                "invokeVirtual",
                                "invokeStatic",
                                "invokeSpecial",
                                "newInvokeSpecial",
                                "invokeInterface"};
  const PoolEntry& entry = at(index);
  switch (entry.tag) {
    case PoolTag::utf8:
      return text(index);
    case PoolTag::int32:
      return std::to_string(static_cast<std::int32_t>(entry.bits));
    case PoolTag::int64:
      return std::to_string(static_cast<std::int64_t>(entry.bits));
    case PoolTag::float32:
      return fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(entry.bits)));
    case PoolTag::float64:
      return fmt::to_string(std::bit_cast<double>(entry.bits));
    case PoolTag::field:
    case PoolTag::method:
    case PoolTag::interface_method:
      return describe(entry.first) + '.' + describe(entry.second);
    case PoolTag::name_and_type:
      return text(entry.first) + ':' + text(entry.second);
    case PoolTag::method_handle:
      return fmt::format("REF_{} {}", kHandles.at(entry.first % kHandles.size()),
                         describe(entry.second));
    case PoolTag::dynamic:
    case PoolTag::invoke_dynamic:
      return fmt::format("#{}:{}", entry.first, describe(entry.second));
    default:
      return text(entry.first);
  }
}

std::uint16_t ConstantPool::add(PoolEntry entry) {
  if (entries_.size() == UINT16_MAX)
    throw CorruptData(origin_, fmt::format("the constant pool at {} is over full", origin_));
  if (entry.tag == PoolTag::utf8) by_text_.emplace(entry.text, entries_.size());
  entries_.push_back(std::move(entry));
  return entries_.size() - 1;
}

std::uint16_t ConstantPool::utf8(std::string_view text) {
  const auto found = by_text_.find(std::string(text));
  return found != by_text_.end() ? found->second
                                 : add({.tag = PoolTag::utf8, .text = std::string(text)});
}

std::uint16_t ConstantPool::class_named(std::string_view name) {
  const auto found = std::ranges::find_if(entries_, [&](const PoolEntry& each) {
    return each.tag == PoolTag::class_name && entries_[each.first].text == name;
  });
  return found != entries_.end() ? found - entries_.begin()
                                 : add({PoolTag::class_name, utf8(name)});
}

std::uint16_t ConstantPool::attribute_name(std::string_view name) {
  attributes_.emplace(name);
  return utf8(name);
}

std::vector<std::string> ConstantPool::unused_attribute_names() const {
  std::vector<std::string> unused;
  for (const char* name :
       {"ConstantValue", "Deprecated", "MethodParameters", "RuntimeInvisibleAnnotations",
        "RuntimeInvisibleParameterAnnotations", "RuntimeInvisibleTypeAnnotations",
        "RuntimeVisibleTypeAnnotations", "ScalaInlineInfo", "ScalaSig", "SourceDebugExtension",
        "StackMapTable"}) {
    const auto found = by_text_.find(name);
    if (found == by_text_.end() || attributes_.contains(name)) continue;
    // A library that reads class files has these names as Strings and fields.
    const auto uses_it = [&](const PoolEntry& each) {
      return (each.tag == PoolTag::string || each.tag == PoolTag::name_and_type) &&
             each.first == found->second;
    };
    if (std::ranges::none_of(entries_, uses_it)) unused.emplace_back(name);
  }
  return unused;
}

}  // namespace vmcore
