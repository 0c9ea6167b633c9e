#include "triage/record_format.hpp"

#include <rapidjson/document.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <charconv>

#include "vmcore/base/error.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/triage.hpp"

namespace vmcore::triage {
namespace {

constexpr int kRecordFormat = 1;
constexpr std::string_view kRecordStart = R"({"format":1,"core":)";
constexpr std::size_t kRecordBytes = 1U << 18;
constexpr std::size_t kDamagedLines = 1000;

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (std::size_t at = 0; at + 2 <= digits.size(); at += 2) {
    std::uint8_t byte = 0;
    std::from_chars(&digits[at], &digits[at] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

/// Reads the members of one JSON object, and notes whether any has the wrong type.
class RecordMembers {
 public:
  explicit RecordMembers(const rapidjson::Value& object) : object_(object) {}

  /// Null if it is absent or null.
  const rapidjson::Value* find(const char* key) const {
    const auto member = object_.FindMember(key);
    return member != object_.MemberEnd() && !member->value.IsNull() ? &member->value : nullptr;
  }

  std::string text(const char* key) {
    const rapidjson::Value* value = find(key);
    if (value != nullptr && value->IsString())
      return {value->GetString(), value->GetStringLength()};
    sound_ = sound_ && value == nullptr;
    return {};
  }

  std::uint64_t number(const char* key) const {
    constexpr double kLargest = 1e18;
    const rapidjson::Value* value = find(key);
    if (value == nullptr || !value->IsNumber()) return 0;
    return static_cast<std::uint64_t>(std::clamp(value->GetDouble(), 0.0, kLargest));
  }

  bool sound() const { return sound_; }

 private:
  const rapidjson::Value& object_;
  bool sound_ = true;
};

std::optional<CoreRecord> read_record(RecordMembers members) {
  CoreRecord record{.core = members.text("core"),
                    .host = members.text("host"),
                    .stamp = members.text("stamp"),
                    .examined = members.text("examined"),
                    .milliseconds_allowed = members.number("milliseconds_allowed"),
                    .signature = members.text("signature"),
                    .title = members.text("title"),
                    .vm_version = members.text("vm_version"),
                    .verdict = members.text("verdict"),
                    .examined_with = members.text("examined_with")};
  if (const std::string exact = members.text("core_hex"); !exact.empty())
    record.core = from_hex(exact);
  if (const rapidjson::Value* error = members.find("error")) {
    if (!error->IsObject()) return std::nullopt;
    RecordMembers parts(*error);
    record.error = {parts.text("kind"), parts.text("message")};
  }
  const bool knows_verdict = record.verdict.empty() || record.verdict == "clean" ||
                             record.is_corrupt() || record.verdict == "inconclusive";
  const bool has_outcome = !record.signature.empty() || record.error;
  const bool is_record = members.number("format") == kRecordFormat && !record.core.empty();
  if (!is_record || !members.sound() || !knows_verdict || !has_outcome) return std::nullopt;
  return record;
}

/// Takes a record from the front of `rest`. It may span lines, as after jq or an editor.
std::optional<CoreRecord> take_record(std::string_view& rest, std::string_view origin) {
  const std::string_view window = rest.substr(0, kRecordBytes);
  rapidjson::MemoryStream stream(window.data(), window.size());
  rapidjson::Document document;
  document.ParseStream<rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseIterativeFlag>(stream);
  if (document.HasParseError() || !document.IsObject()) return std::nullopt;
  const RecordMembers members(document);
  if (members.number("format") > kRecordFormat) {
    throw InputError(FindingKind::bad_records_file,
                     fmt::format("{} has records of format {}; read it with a later release of "
                                 "this program",
                                 origin, members.number("format")));
  }
  std::optional<CoreRecord> record = read_record(members);
  if (record) rest.remove_prefix(stream.Tell());
  return record;
}

/// Skips blank lines, byte order marks, the list of `jq -s`, and the zeros that a power cut leaves.
void skip_filler(std::string_view& rest) {
  using namespace std::string_view_literals;
  rest.remove_prefix(std::min(rest.find_first_not_of("[],\t\r\n \0\xef\xbb\xbf"sv), rest.size()));
}

/// Whether this can be the start of a line that format_record wrote, without its end.
bool is_torn_line(std::string_view rest) {
  rest = rest.substr(0, rest.find('\0'));
  return rest.find('\n') == std::string_view::npos &&
         kRecordStart.starts_with(rest.substr(0, kRecordStart.size()));
}

[[noreturn]] void refuse_records(std::string_view text, std::string_view origin) {
  const bool is_utf16 = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  throw InputError(FindingKind::bad_records_file,
                   is_utf16 ? fmt::format("{} is UTF-16; save it as UTF-8", origin)
                            : fmt::format("{} is not a records file; name one that `triage "
                                          "--records` wrote, with one JSON object to a line",
                                          origin));
}

}  // namespace

std::string format_record(const CoreRecord& record) {
  report::Output line;
  report::JsonWriter json(line);
  json.object([&] {
    json.member("format", kRecordFormat);
    json.member("core", record.core);
    if (from_utf8(record.core) != record.core) {
      const Bytes exact(reinterpret_cast<const std::uint8_t*>(record.core.data()),
                        record.core.size());
      json.member("core_hex", fmt::format("{:02x}", fmt::join(exact, "")));
    }
    json.member("host", record.host);
    json.member("stamp", record.stamp);
    json.member("examined", record.examined);
    if (!record.examined_with.empty()) json.member("examined_with", record.examined_with);
    json.member("milliseconds_allowed", record.milliseconds_allowed);
    report::write_outcome(json, record);
  });
  return line.text() + '\n';
}

ParsedRecords parse_records(std::string_view text, std::string_view origin) {
  // A core may hold the text of a record, and must still never be appended to.
  if (text.substr(0, 8).find('\0') != std::string_view::npos) refuse_records(text, origin);
  ParsedRecords parsed{.whole_bytes = text.size()};
  std::uint64_t line = 1;
  std::size_t counted_to = 0;
  std::string_view rest = text;
  for (skip_filler(rest); !rest.empty(); skip_filler(rest)) {
    if (std::optional<CoreRecord> record = take_record(rest, origin)) {
      parsed.records.push_back(std::move(*record));
      continue;
    }
    const std::size_t at = text.size() - rest.size();
    line += std::ranges::count(text.substr(counted_to, at - counted_to), '\n');
    counted_to = at;
    parsed.damaged_lines.push_back(line);
    if (parsed.damaged_lines.size() > kDamagedLines) refuse_records(text, origin);
    // `cat` puts the next file's first record on the same line as a torn one.
    const std::size_t line_end = std::min(rest.find('\n'), rest.size());
    const std::size_t next = std::min(rest.substr(0, line_end).find(kRecordStart, 1), line_end);
    if (next == rest.size() && is_torn_line(rest)) parsed.whole_bytes = at;
    rest.remove_prefix(next);
  }
  const std::size_t torn_lines = parsed.whole_bytes < text.size() ? 1 : 0;
  if (parsed.records.empty() && parsed.damaged_lines.size() > torn_lines)
    refuse_records(text, origin);
  return parsed;
}

}  // namespace vmcore::triage
