#include "vmcore/report/exceptions.hpp"

#include "vmcore/base/text.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {
namespace {

/// As printStackTrace does, this leaves out the oldest frames that `enclosing` has too.
void write_throwable(TextWriter& text, const Throwable& throwable, const Throwable* enclosing) {
  text.line("{}{}{}", enclosing != nullptr ? "Caused by: " : "", throwable.java_class->name,
            throwable.message ? ": " + *throwable.message : "");
  std::span<const Frame> own = throwable.frames;
  std::span<const Frame> outer;
  if (enclosing != nullptr) outer = enclosing->frames;
  while (!own.empty() && !outer.empty() && frame_name(own.back()) == frame_name(outer.back())) {
    own = own.first(own.size() - 1);
    outer = outer.first(outer.size() - 1);
  }
  for (const Frame& frame : own) write_frame_line(text, frame);
  if (own.size() < throwable.frames.size())
    text.tabbed_line("... {} more", throwable.frames.size() - own.size());
}

void write_chain_members(JsonWriter& json, std::span<const Throwable> chain) {
  const Throwable& throwable = chain.front();
  json.member("address", throwable.address);
  write_class_name(json, "class", throwable.java_class);
  json.member("message", throwable.message);
  json.objects("frames", throwable.frames,
               [&](const Frame& frame) { write_frame_members(json, frame); });
  json.key("cause");
  chain.size() > 1 ? json.object([&] { write_chain_members(json, chain.subspan(1)); })
                   : json.null();
}

}  // namespace

void write_text(TextWriter& text, const Exceptions& exceptions, std::uint64_t top) {
  for (const ThrowableGroup& group : first_of(exceptions.groups, top)) {
    const Throwable& first = group.chain.front();
    text.line("{} {}{}", group.count == 1 ? "At" : with_commas(group.count) + " like the one at",
              first.address,
              first.frames.empty() ? ", with no stack, as if made in advance by the VM" : "");
    for (const std::string& thread : group.pending_on) text.line("Pending on \"{}\"", thread);
    const Throwable* enclosing = nullptr;
    for (const Throwable& each : group.chain) {
      write_throwable(text, each, enclosing);
      enclosing = &each;
    }
    text.blank();
  }
  text.omitted(top, exceptions.groups.size());
  text.line("{} in {}", counted(exceptions.total, "exception"),
            counted(exceptions.groups.size(), "group"));
}

void write_json(JsonWriter& json, const Exceptions& exceptions, std::uint64_t top) {
  json.member("count", exceptions.total);
  json.objects("exceptions", first_of(exceptions.groups, top), [&](const ThrowableGroup& group) {
    write_chain_members(json, group.chain);
    json.member("count", group.count);
    json.values("pending_on", group.pending_on);
  });
}

}  // namespace vmcore::report
