#include "vmcore/openj9/ddr.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "vmcore/analysis/structs.hpp"

namespace vmcore::openj9 {
namespace {

class TestBlob {
 public:
  struct Field {
    std::string name;
    std::string type;
    std::uint32_t offset = 0;
  };

  explicit TestBlob(bool is_big_endian = false) : is_big_endian_(is_big_endian) {}

  TestBlob& add(const std::string& name, std::uint32_t size, const std::vector<Field>& fields,
                const std::vector<std::pair<std::string, std::int64_t>>& constants = {}) {
    ++count_;
    put_name(name);
    for (const std::uint64_t word : {~0UL, std::uint64_t{size}, fields.size(), constants.size()}) {
      put(records_, word, 4);
    }
    for (const Field& field : fields) {
      put_name(field.name);
      put_name(field.type);
      put(records_, field.offset, 4);
    }
    for (const auto& [constant, value] : constants) {
      put_name(constant);
      put(records_, value, 8);
    }
    return *this;
  }

  std::vector<std::uint8_t> bytes(std::uint8_t version = 1) const {
    std::vector<std::uint8_t> blob;
    put(blob, version, 4);
    blob.insert(blob.end(), {1, 8, 1, static_cast<std::uint8_t>(version - 1)});
    for (const std::uint64_t word : {records_.size(), strings_.size(), count_}) put(blob, word, 4);
    if (version == 2) blob.resize(blob.size() + 40);
    blob.insert(blob.end(), records_.begin(), records_.end());
    blob.insert(blob.end(), strings_.begin(), strings_.end());
    return blob;
  }

 private:
  void put(std::vector<std::uint8_t>& out, std::uint64_t value, unsigned width) const {
    for (unsigned i = 0; i < width; ++i)
      out.push_back(value >> 8 * (is_big_endian_ ? width - 1 - i : i));
  }

  void put_name(const std::string& name) {
    put(records_, strings_.size(), 4);
    put(strings_, name.size(), 2);
    strings_.insert(strings_.end(), name.begin(), name.end());
    strings_.resize(align_up(strings_.size(), 2));
  }

  bool is_big_endian_;
  std::uint64_t count_ = 0;
  std::vector<std::uint8_t> records_;
  std::vector<std::uint8_t> strings_;
};

TestBlob small_blob(bool is_big_endian = false) {
  return TestBlob(is_big_endian)
      .add("Pair", 16, {{"left", "U32", 0}, {"right", "class Pair*", 8}}, {{"LOWEST", -5}});
}

/// The fields of a structure at 0x1000 whose first bytes are 0xf6, 0xff, 0xff, 0xff.
std::vector<Datum> values_of_fields(const std::vector<TestBlob::Field>& fields) {
  const FieldTable table = read_ddr(TestBlob()
                                        .add("S", 16, fields)
                                        .add("S__Kind", 4, {}, {{"first", 1}})
                                        .add("Small", 4, {{"only", "U32", 0}})
                                        .bytes());
  const std::array<std::uint8_t, 16> bytes{0xf6, 0xff, 0xff, 0xff};
  const Address start(0x1000);
  const AddressSpace memory({{{start, start + bytes.size()}, Presence::in_core, bytes.data()}});
  std::vector<Datum> values;
  for (const FieldEntry& field : table.type("S").fields) {
    values.push_back(read_vm_field(table, memory, field, start + field.offset()));
  }
  return values;
}

TEST(Ddr, ReadsEachByteOrderAndFormat) {
  for (const auto& bytes :
       {small_blob().bytes(), small_blob(true).bytes(), small_blob().bytes(2)}) {
    const FieldTable table = read_ddr(bytes);
    EXPECT_EQ(table.types().size(), 1);
    EXPECT_EQ(table.type("struct Pair").size, 16);
    EXPECT_EQ(table.field("Pair::right").offset(), 8);
    EXPECT_EQ(table.field("Pair::right").type, "class Pair*");
    EXPECT_EQ(table.find_constant("Pair::LOWEST"), -5);
  }
}

TEST(Ddr, RefusesEveryCut) {
  const std::vector<std::uint8_t> bytes = small_blob().bytes();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(read_ddr(Bytes(bytes).first(size)), CorruptData) << size;
  }
}

TEST(Ddr, RefusesWrongCountsAndReferences) {
  // The count of structures, a name's place, and the counts of fields and of constants.
  for (const auto& [at, value] :
       {std::pair{16, 0}, {16, 2}, {19, 0x7f}, {21, 1}, {35, 0x7f}, {36, 2}}) {
    std::vector<std::uint8_t> bytes = small_blob().bytes();
    bytes[at] = value;
    EXPECT_THROW(read_ddr(bytes), CorruptData) << at;
  }
}

TEST(Ddr, KnowsBothGeneratorsTypes) {
  const Datum minus_ten(std::int64_t{-10});
  const Datum word(std::uint64_t{0xfffffff6});
  const Datum pointer(Address(0xfffffff6));
  const std::vector<std::pair<std::string, Datum>> cases{{"I32", minus_ten},
                                                         {"volatile I_16", minus_ten},
                                                         {"enum S::Kind", minus_ten},
                                                         {"S$Kind", minus_ten},
                                                         {"UDATA", word},
                                                         {"const U64", word},
                                                         {"struct Small *", pointer},
                                                         {"U8*", pointer},
                                                         {"J9SRP(J9UTF8)", Address(0xff6)},
                                                         {"class Small", Datum()},
                                                         {"class Small*[]", Datum()},
                                                         {"U8[]", Datum()},
                                                         {"U32:33", Datum()}};
  for (const auto& [type, expected] : cases) {
    EXPECT_TRUE(values_of_fields({{"field", type, 0}}).front() == expected) << type;
  }
}

TEST(Ddr, ReadsBitFieldsOnlyWhereTheirPlaceIsCertain) {
  EXPECT_TRUE((values_of_fields({{"a", "U32:1", 0}, {"b", "U32:2", 0}, {"c", "I32:3", 0}}) ==
               std::vector<Datum>{std::uint64_t{0}, std::uint64_t{3}, std::int64_t{-2}}));
  EXPECT_TRUE(values_of_fields({{"a", "U64", 0}, {"b", "U32:1", 0}}).back() == Datum());
  EXPECT_TRUE(values_of_fields({{"a", "U32:30", 0}, {"b", "U32:3", 0}}).front() == Datum());
}

RC_GTEST_PROP(Ddr, ADamagedBlobIsReadOrRefused, (std::uint8_t value)) {
  std::vector<std::uint8_t> bytes = small_blob().bytes();
  bytes[*rc::gen::inRange<std::size_t>(0, bytes.size())] = value;
  try {
    RC_ASSERT(read_ddr(bytes).types().size() == 1U);
  } catch (const CorruptData& damage) {
    RC_ASSERT(*damage.what() != '\0');
  }
}

}  // namespace
}  // namespace vmcore::openj9
