#include "vmcore/model/class_file.hpp"

namespace vmcore {
namespace {

void encode_entry(ClassBytes& out, const PoolEntry& entry) {
  if (entry.tag != PoolTag::unused) out.u1(static_cast<std::uint8_t>(entry.tag));
  switch (entry.tag) {
    case PoolTag::unused:
      break;
    case PoolTag::utf8:
      out.u2(entry.text.size()).raw(entry.text);
      break;
    case PoolTag::int64:
    case PoolTag::float64:
      out.u4(entry.bits >> 32);
      [[fallthrough]];
    case PoolTag::int32:
    case PoolTag::float32:
      out.u4(entry.bits);
      break;
    case PoolTag::class_name:
    case PoolTag::string:
    case PoolTag::method_type:
      out.u2(entry.first);
      break;
    case PoolTag::method_handle:
      out.u1(entry.first).u2(entry.second);
      break;
    default:
      out.u2(entry.first).u2(entry.second);
  }
}

}  // namespace

ClassBytes& ClassBytes::u1(std::uint64_t value) {
  bytes += static_cast<char>(value);
  return *this;
}

ClassBytes& ClassBytes::raw(std::string_view more) {
  bytes += more;
  return *this;
}

ClassBytes& ClassBytes::list(std::span<const std::uint16_t> values) {
  u2(values.size());
  for (const std::uint16_t value : values) u2(value);
  return *this;
}

std::string encode(std::span<const Attribute> attributes) {
  ClassBytes out;
  out.u2(attributes.size());
  for (const Attribute& each : attributes)
    out.u2(each.name).u4(each.content.size()).raw(each.content);
  return out.bytes;
}

std::string encode(const ClassFile& file) {
  constexpr std::uint32_t kMagic = 0xcafebabe;
  ClassBytes out;
  out.u4(kMagic).u2(file.minor_version).u2(file.major_version).u2(file.pool.entries().size());
  for (const PoolEntry& entry : file.pool.entries()) encode_entry(out, entry);
  out.u2(file.access).u2(file.this_class).u2(file.super_class).list(file.interfaces);
  for (const std::vector<ClassMember>* members : {&file.fields, &file.methods}) {
    out.u2(members->size());
    for (const ClassMember& each : *members)
      out.u2(each.access).u2(each.name).u2(each.descriptor).raw(encode(each.attributes));
  }
  return out.raw(encode(file.attributes)).bytes;
}

}  // namespace vmcore
