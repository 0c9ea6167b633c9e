#include "report/masking/events.hpp"

#include "report/masking/messages.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::report::masking {
namespace {

/// Has an overload for each kind of content, so that a new kind needs a decision.
struct EventMasker {
  std::uint64_t& masked_texts;

  void operator()(std::string& text) const {
    if (text.empty()) return;
    text = fmt::format("<masked: {}>", counted(character_count(text), "character"));
    ++masked_texts;
  }
  void operator()(std::shared_ptr<const jfr::Thread>& thread) const {
    jfr::Thread masked = *thread;
    masked.name = mask_message(masked.name);
    thread = std::make_shared<const jfr::Thread>(std::move(masked));
  }
  void operator()(std::shared_ptr<const jfr::Class>& type) const {
    type = std::make_shared<const jfr::Class>(jfr::Class{type->name, mask_message(type->loader)});
  }
  void operator()(jfr::Value::Struct& members) const { (*this)(members.fields); }
  void operator()(jfr::Value::Array& array) const { (*this)(array.elements); }
  /// The reader bounds the depth.
  void operator()(std::vector<jfr::Value>& values) const {
    for (jfr::Value& value : values) std::visit(*this, value.content);
  }

  void operator()(const std::shared_ptr<const jfr::Method>& /*code*/) const {}
  void operator()(const std::shared_ptr<const jfr::Stack>& /*code*/) const {}
  void operator()(std::monostate /*null*/) const {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(Number /*number*/) const {}
};

}  // namespace

void mask_events(jfr::LastEvents& recording) {
  auto& [status, events_in_memory, events, masked_texts] = recording;
  for (std::string& name : status.recordings) name = mask_message(name);
  const EventMasker mask{masked_texts};
  for (jfr::Event& event : events) {
    if (event.thread) mask(event.thread);
    mask(event.fields);
  }
}

}  // namespace vmcore::report::masking
