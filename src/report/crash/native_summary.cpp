#include "vmcore/report/native_summary.hpp"

#include "vmcore/analysis/signature.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/frames.hpp"
#include "vmcore/report/info.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const NativeSummary& summary, std::uint64_t top, Detail detail) {
  const CrashScene& scene = summary.scene;
  const std::vector<Diagnosis> diagnoses = diagnose(scene);
  text.line("{}", describe_ending(scene, diagnoses));
  write_diagnoses(text, diagnoses, 1);
  text.blank();
  const JavaThread* thread = scene.crashed_thread();
  if (thread == nullptr && !scene.threads.empty()) {
    thread = &scene.threads.front();
    text.line("Thread {} was at:", thread->tid);
  }
  if (thread != nullptr && !thread->frames.empty()) {
    write_frame_lines(text, first_of(thread->frames, top));
    text.omitted(top, thread->frames.size());
    text.blank();
  }
  if (has_telling_registers(scene)) {
    write_registers(text, scene, detail);
    text.blank();
  }
  Table facts("<<");
  add_identity_rows(facts, *summary.process, summary.vm);
  if (!summary.process->arguments.empty())
    facts.row({"Command", with_mask_hint(summary.process->arguments)});
  facts.row({"Threads", with_commas(scene.threads.size()) +
                            (scene.threads.size() > 1 ? "; --json has each one's stack" : "")});
  facts.write(text);
}

void write_json(JsonWriter& json, const NativeSummary& summary, std::uint64_t top) {
  const CrashScene& scene = summary.scene;
  write_identity(json, *summary.process, summary.vm);
  const std::vector<Diagnosis> diagnoses = diagnose(scene);
  json.member("headline", describe_ending(scene, diagnoses));
  json.member("signature", crash_signature(scene, diagnoses).signature);
  write_diagnoses(json, diagnoses);
  write_crash(json, scene);
  json.objects("threads", scene.threads, [&](const JavaThread& thread) {
    json.member("name", thread.name);
    json.member("tid", thread.tid);
    json.key("state").null();
    json.member("crashed", is_crashed(thread, scene.crash));
    json.objects("frames", first_of(thread.frames, top),
                 [&](const Frame& frame) { write_frame_members(json, frame); });
  });
  for (const char* key : {"deadlocks", "top_classes", "gauges", "vm_mutexes"})
    json.key(key).array([] {});
  json.key("clock").null();
  for (const char* key : {"java_command", "loaded_classes", "suspect", "recording", "vm_operation"})
    json.key(key).null();
  json.key("heap").object([&] {
    for (const char* key : {"used_bytes", "objects", "max_bytes", "gc_in_progress", "gc"}) {
      json.key(key).null();
    }
  });
}

}  // namespace vmcore::report
