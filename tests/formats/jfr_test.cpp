#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "formats/jfr/element.hpp"
#include "formats/jfr/sink.hpp"
#include "report/jfr_values.hpp"

namespace vmcore::jfr {
namespace {

using Numbers = std::vector<std::uint64_t>;

/// One chunk with the event type Sample {startTime, node}, and the pool Node {left, right, weight}.
class SampleChunk {
 public:
  static constexpr std::uint64_t kSample = 100;
  static constexpr std::uint64_t kNode = 101;

  explicit SampleChunk(bool nodes_are_keys = true) {
    const auto node = [&](std::string_view name) {
      return Element{
          "field",
          {{"name", name}, {"class", "101"}, {"constantPool", nodes_are_keys ? "true" : "false"}}};
    };
    const auto number = [](std::string_view name) {
      return Element{"field", {{"name", name}, {"class", "4"}}};
    };
    root_ = {"root", {}, {{"metadata"}}};
    root_.children[0].children = {
        {"class", {{"name", "long"}, {"id", "4"}}},
        {"class",
         {{"name", "Node"}, {"id", "101"}},
         {node("left"), node("right"), number("weight")}},
        {"class",
         {{"name", "a.Sample"}, {"id", "100"}, {"superType", "jdk.jfr.Event"}},
         {number("startTime"), node("node")}}};
  }

  Element& root() { return root_; }
  Sink& records() { return records_; }

  void add(const Numbers& numbers) {
    Sink record;
    for (const std::uint64_t number : numbers) record.integer(number);
    records_.record(record);
  }

  /// Node i leads to node i + 1, on the left and perhaps on the right too.
  void add_chain(std::uint64_t first, std::uint64_t count, bool forks) {
    Numbers checkpoint{kCheckpointRecord, 0, 0, 0, 0, 1, kNode, count};
    for (std::uint64_t i = first; i < first + count; ++i)
      checkpoint.insert(checkpoint.end(), {i, i + 1, forks ? i + 1 : 0, 7});
    add(checkpoint);
  }

  std::vector<std::uint8_t> bytes(std::uint64_t last_checkpoint = 0) const {
    Sink content;
    content.append(std::array<std::uint8_t, 4>{});
    content.append(write_elements(root_));
    Sink metadata;
    metadata.record(content);
    const std::uint64_t at = 68 + records_.size();
    Sink out;
    out.big_endian(0x464c520000020000, 8);
    for (const std::uint64_t word :
         Numbers{at + metadata.size(), last_checkpoint, at, 5000, 0, 100, 500'000'000})
      out.big_endian(word, 8);
    out.big_endian(1, 4);
    out.append(records_.bytes());
    out.append(metadata.bytes());
    return out.take();
  }

 private:
  Element root_;
  Sink records_;
};

std::vector<Event> all_events(Bytes recording, Findings& findings) {
  std::vector<Event> events;
  EventReader reader(recording, "*", findings);
  while (std::optional<Event> event = reader.next()) events.push_back(std::move(*event));
  return events;
}

std::string first_message(const Findings& findings) {
  return findings.list().empty() ? "" : findings.list()[0].message;
}

TEST(Jfr, IntegersSurviveCompression) {
  EXPECT_TRUE(rc::check([](std::uint64_t number, std::uint8_t shift) {
    Sink out;
    out.integer(number >> shift % 64);
    Stream in(Cursor(out.bytes()), Encoding::compressed);
    RC_ASSERT(in.integer(8) == number >> shift % 64);
    RC_ASSERT(in.at_end());
  }));
}

TEST(Jfr, TextIsPlainOrModifiedUtf8) {
  const auto read = [](std::string_view stored) {
    Sink out;
    out.string(stored);
    return Stream(Cursor(out.bytes()), Encoding::compressed).tagged_string().text;
  };
  // Some Hangul starts with the same byte as a surrogate.
  EXPECT_EQ(read("\ud55c\U0001f9f5"), "\ud55c\U0001f9f5");
  EXPECT_EQ(read("\ud55c\xed\xa0\xbe\xed\xb7\xb5"), "\ud55c\U0001f9f5");
  EXPECT_EQ(read("x\xc0\x80"), std::string("x\0", 2));
}

TEST(Jfr, EventsComeInTheOrderOfTime) {
  SampleChunk chunk;
  chunk.add({SampleChunk::kSample, 130, 0});
  chunk.add({SampleChunk::kSample, 110, 0});
  Findings findings;
  const std::vector<Event> events = all_events(chunk.bytes(), findings);
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].start_ns, 5020);
  EXPECT_EQ(events[1].start_ns, 5060);
  EXPECT_TRUE(findings.complete());
}

TEST(Jfr, AnEventCannotReadPastItsRecord) {
  SampleChunk chunk;
  chunk.add({SampleChunk::kSample, 110});
  chunk.add({SampleChunk::kSample, 130, 0});
  Findings findings;
  EXPECT_EQ(all_events(chunk.bytes(), findings).size(), 1U);
  EXPECT_FALSE(findings.complete());
}

TEST(Jfr, UnknownTypesAreCountedAndSkipped) {
  SampleChunk chunk;
  chunk.add({732, 1, 2, 3});
  chunk.add({SampleChunk::kSample, 130, 0});
  Findings findings;
  EXPECT_THAT(count_events(chunk.bytes(), findings).types,
              testing::ElementsAre(testing::Field(&TypeCount::name, "a.Sample"),
                                   testing::Field(&TypeCount::name, "unknown type 732")));
  EXPECT_EQ(all_events(chunk.bytes(), findings).size(), 1U);
  EXPECT_TRUE(findings.complete());
}

TEST(Jfr, ReadingGoesOnAtTheCheckpointAfterABadSize) {
  SampleChunk chunk;
  chunk.records().byte(0);
  chunk.add({SampleChunk::kSample, 110, 0});
  const std::uint64_t checkpoint = 68 + chunk.records().size();
  chunk.add_chain(1, 1, false);
  chunk.add({SampleChunk::kSample, 130, 1});
  Findings findings;
  EXPECT_EQ(all_events(chunk.bytes(checkpoint), findings).size(), 1U);
  EXPECT_THAT(first_message(findings), testing::HasSubstr("impossible size"));
}

TEST(Jfr, AConstantThatLeadsToItselfIsNullThere) {
  SampleChunk chunk;
  chunk.add({kCheckpointRecord, 0, 0, 0, 0, 1, SampleChunk::kNode, 1, 1, 1, 1, 7});
  chunk.add({SampleChunk::kSample, 110, 1});
  Findings findings;
  const std::vector<Event> events = all_events(chunk.bytes(), findings);
  const auto& node = std::get<Value::Struct>(events.at(0).fields.at(0).content).fields;
  EXPECT_TRUE(std::holds_alternative<std::monostate>(node.at(0).content));
  EXPECT_EQ(std::get<std::int64_t>(node.at(2).content), 7);
}

TEST(Jfr, ConstantsThatExpandWithoutBoundCostOnlyTheirEvent) {
  for (const bool forks : {true, false}) {
    SampleChunk chunk;
    chunk.add_chain(1, forks ? 60 : 5000, forks);
    chunk.add_chain(10'000, 400, false);
    chunk.add({SampleChunk::kSample, 110, 1});
    chunk.add({SampleChunk::kSample, 130, 10'000});
    Findings findings;
    EXPECT_EQ(all_events(chunk.bytes(), findings).size(), 1U);
    EXPECT_THAT(first_message(findings), testing::HasSubstr("limit"));
  }
}

TEST(Jfr, ATypeThatContainsItselfIsRefused) {
  SampleChunk chunk(false);
  chunk.add_chain(1, 1, false);
  chunk.add({SampleChunk::kSample, 110, 1});
  Findings findings;
  EXPECT_TRUE(all_events(chunk.bytes(), findings).empty());
  EXPECT_THAT(first_message(findings), testing::HasSubstr("limit"));
}

TEST(Jfr, DeepMetadataIsRefused) {
  SampleChunk chunk;
  Element* element = &chunk.root();
  for (int i = 0; i < 100; ++i) element = &element->children.emplace_back();
  Findings findings;
  count_events(chunk.bytes(), findings);
  EXPECT_THAT(first_message(findings), testing::HasSubstr("limit"));
}

TEST(Jfr, NoCutOrDamageEscapesAsAnError) {
  SampleChunk chunk;
  chunk.add_chain(1, 3, true);
  chunk.add({SampleChunk::kSample, 110, 1});
  const std::vector<std::uint8_t> whole = chunk.bytes();
  for (std::size_t size = 68; size < whole.size(); ++size) {
    Findings findings;
    all_events(Bytes(whole).first(size), findings);
    EXPECT_FALSE(findings.complete()) << size;
  }
  EXPECT_TRUE(rc::check([&](const std::vector<std::pair<std::uint16_t, std::uint8_t>>& defects) {
    std::vector<std::uint8_t> damaged = whole;
    for (const auto& [at, byte] : defects) damaged[8 + at % (whole.size() - 8)] = byte;
    Findings findings;
    std::uint64_t counted = 0;
    for (const TypeCount& type : count_events(damaged, findings).types) counted += type.events;
    RC_ASSERT(all_events(damaged, findings).size() <= counted);
  }));
}

TEST(Jfr, GlobsMatchTheWholeNameOrItsLastPart) {
  EXPECT_TRUE(matches_type("CPULoad", "jdk.CPULoad"));
  EXPECT_TRUE(matches_type("x, jdk.CPU*", "jdk.CPULoad"));
  EXPECT_TRUE(matches_type("monitor_wait", "http://www.oracle.com/hotspot/jvm/java/monitor_wait"));
  EXPECT_FALSE(matches_type("Load", "jdk.CPULoad"));
}

TEST(Jfr, TimesReadAsInJfrPrint) {
  EXPECT_EQ(report::time_span(398), "0.000398 ms");
  EXPECT_EQ(report::time_span(-20'606'466), "-20.6 ms");
  EXPECT_EQ(report::time_span(999'999'999), "1.00 s");
  EXPECT_EQ(report::time_span(200'000'000'000), "3 m 20 s");
  EXPECT_EQ(report::time_span(std::numeric_limits<std::int64_t>::min()), "-106752 d 0 h");
  EXPECT_EQ(report::iso_time(-1), "1969-12-31T23:59:59.999999999Z");
  EXPECT_EQ(report::clock_time(1'545'055'440'747'306'319, 3600), "15:04:00.747 (2018-12-17)");
}

}  // namespace
}  // namespace vmcore::jfr
