#include "vmcore/layout/manifest.hpp"

#include <gmock/gmock.h>

#include "vmcore/layout/capability.hpp"

namespace vmcore {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Format 1 as released. Every later release must read this text unchanged.
constexpr std::string_view kFormatOne = R"(// A comment.
{"format": 1,
 "capabilities": {"demo": {"required": [["Node::_next", "Node::_link"], "Node"],
                           "optional": ["Node::_weight", "Node::_absent", "LIMIT",]}},
 "supplement": [
   {"field": "Node::_weight", "type": "int", "from": "Node::_link", "plus": 8},
   {"field": "Node::_tag", "type": "int", "offset": 20},
   {"field": "Node::_absent", "type": "int", "offset": 0, "when": "Other"},
   {"constant": "LIMIT", "value": -7, "when": "Node"}]})";

class ManifestTest : public testing::Test {
 protected:
  ManifestTest() {
    table.add_type({.name = "int", .size = 4, .is_integer = true});
    table.add_type({.name = "Base", .size = 16});
    table.add_type({.name = "Node", .parent = "Base", .size = 24});
    table.add_field({.owner = "Base", .name = "_link", .type = "Node* volatile", .location = 8});
    table.add_field({.owner = "Node", .name = "_all", .is_static = true, .location = 0x1000});
    manifest.merge(kFormatOne, "built in", false);
  }

  Capability resolve() {
    manifest.supplement(table, findings);
    return {"demo", manifest, table, memory};
  }

  FieldTable table;
  Manifest manifest;
  AddressSpace memory;
  Findings findings;
};

TEST_F(ManifestTest, ResolvesOlderNamesInheritedFieldsAndSupplements) {
  const Capability demo = resolve();
  EXPECT_EQ(demo.member("Node::_next").offset, 8U);
  EXPECT_EQ(demo.member("Node::_weight").offset, 16U);
  EXPECT_EQ(demo.member("Node::_weight").width, 4U);
  EXPECT_EQ(table.field("Node::_tag").source, Source::supplement);
  EXPECT_EQ(demo.constant("LIMIT"), -7);
  EXPECT_FALSE(demo.has("Node::_absent"));
}

TEST_F(ManifestTest, AUsersSupplementWinsOverOursButNotOverTheVm) {
  manifest.merge(
      "\xef\xbb\xbf"
      R"({"format": 1, "supplement": [{"field": "Node::_weight", "type": "int", "offset": 4},
                                                 {"field": "Node::_link", "offset": 0}]})",
      "mine");
  const Capability demo = resolve();
  EXPECT_EQ(demo.member("Node::_weight").offset, 4U);
  EXPECT_EQ(demo.member("Node::_next").offset, 8U);
}

TEST_F(ManifestTest, AnOffsetOutsideItsTypeIsNotTrusted) {
  manifest.merge(
      R"({"format": 1, "supplement": [{"field": "Node::_weight", "type": "int", "offset": 22}]})",
      "mine");
  EXPECT_EQ(resolve().member("Node::_weight").offset, 16U);
  EXPECT_EQ(findings.list().at(0).kind, FindingKind::bad_supplement);
}

TEST_F(ManifestTest, AMissingRequiredFieldIsNamedUntilAUserGivesItsName) {
  manifest.merge(R"({"format": 1, "capabilities": {"demo": {"required": ["Node::_head"]}}})",
                 "built in", false);
  EXPECT_THAT([&] { resolve(); }, ThrowsMessage<InputError>(HasSubstr("Node::_head")));
  manifest.merge(
      R"({"format": 1, "capabilities": {"demo": {"required": [["Node::_all", "Node::_head"]]}}})",
      "mine");
  EXPECT_EQ(resolve().static_address("Node::_head"), Address(0x1000));
}

TEST_F(ManifestTest, AskingForTheWrongKindIsAnError) {
  EXPECT_THROW(table.field("Node::_all").offset(), UsageError);
  EXPECT_THROW(table.field("Node::_link").address(), UsageError);
}

TEST_F(ManifestTest, ABadFileSaysWhatIsWrong) {
  const auto refuses = [&](std::string_view text, const char* cause) {
    EXPECT_THAT([&] { manifest.merge(text, "mine"); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses("{\n\"format\" 1}", "line 2");
  refuses(R"({"format": 2})", "another release");
  refuses(R"({"format": 1, "suplement": []})", "did you mean supplement?");
  refuses(R"({"format": 1, "supplement": [{"field": "A::b", "offset": "8"}]})", "whole number");
  refuses(std::string(100000, '['), "line 1");
}

}  // namespace
}  // namespace vmcore
