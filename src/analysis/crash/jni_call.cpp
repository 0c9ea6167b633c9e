// The JNI function that a thread crashed in, and what is wrong with its arguments. The VM has
// overwritten those by then, so they are read from the code and the registers of the caller.

#include <algorithm>

#include <ranges>
#include "analysis/crash/find_causes.hpp"
#include "analysis/crash/jni_functions.hpp"
#include "analysis/crash/native_calls.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/parts/jni_reader.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {
namespace {

std::string_view noun_for(JniParameter parameter) {
  switch (parameter) {
    case JniParameter::java_class:
      return "class";
    case JniParameter::string:
      return "string";
    case JniParameter::array:
      return "array";
    case JniParameter::method_id:
      return "method ID";
    case JniParameter::field_id:
      return "field ID";
    case JniParameter::text:
      return "text";
    case JniParameter::buffer:
      return "buffer";
    default:
      return "object";
  }
}

class JniCall {
 public:
  JniCall(const Runtime& runtime, const CrashedThread& crashed, std::span<const JavaThread> threads)
      : runtime_(runtime), crashed_(crashed), threads_(threads), jni_(runtime.jni_reader()) {}

  JniFindings examine() {
    if (!find_function()) return {};
    if (function_.name == "FatalError") {
      constexpr std::size_t kLongestMessage = 4096;
      const Address text(argument(1).value_or(0));
      return {.fatal_message =
                  readable_text_at(runtime_.memory(), text, kLongestMessage).value_or("")};
    }
    std::string bad = find_bad_argument();
    if (bad.empty() && (crashed_.crash.kind != CrashKind::signal || function_.parameters.empty()))
      return {};
    const Frame* site = library_site(crashed_.thread);
    const Frame caller = site != nullptr
                             ? *site
                             : native_frame_at(crashed_.code.locate({crashed_.native_method}), {});
    const std::string hint = bad.starts_with("NULL") ? failed_lookup(bad) : "";
    return {JniMisuse{function_.name, std::move(bad), std::string(module_name(caller)),
                      caller.native().symbol, hint}};
  }

 private:
  /// The entry of the JNI table that a frame is in, and that code outside the VM has called.
  bool find_function() {
    const Address table = jni_->function_table();
    std::vector<JniFunction> functions = list_jni_functions();
    const std::span<const Frame> frames = crashed_.native_frames;
    for (auto frame = frames.begin(); table && frame != frames.end(); ++frame) {
      const bool is_stub = frame->native().module.empty() && !frame->native().symbol.empty();
      const auto next =
          std::find_if(frame + 1, frames.end(), [](const Frame& each) { return !each.inlined; });
      if (frame->inlined || (!is_stub && module_name(*frame) != kJniLibrary) ||
          (next != frames.end() && module_name(*next) == kJniLibrary))
        continue;
      const Address start =
          is_stub ? frame->pc - frame->native().symbol_offset
                  : crashed_.code.function_at(frame->pc - (frame == frames.begin() ? 0 : 1)).begin;
      for (std::size_t i = 0; start && i < functions.size(); ++i) {
        if (runtime_.memory().try_read<Address>(table + i * kWord) != start) continue;
        function_ = std::move(functions[i]);
        is_top_frame_ = frame->sp == frames.front().sp;
        if (next != frames.end()) read_caller(*next, is_stub);
        return true;
      }
      break;
    }
    return false;
  }

  void read_caller(const Frame& caller, bool is_of_stub) {
    if (caller.approximate) return;
    const Process& process = crashed_.process;
    const Registers& top = crashed_.crash.registers.value_or(crashed_.thread.os_thread->registers);
    if (is_of_stub) {
      registers_ = process.cpu->caller_of_leaf(process.memory, top);
    } else {
      const elf::NativeStack stack =
          crashed_.code.unwind({.registers = top, .keeps_registers = true});
      const auto found = std::ranges::find(stack.registers, caller.sp, &Registers::sp);
      if (found == stack.registers.end()) return;
      registers_ = *found;
    }
    calling_code_.emplace(process, crashed_.code, caller.pc - 1);
  }

  std::optional<std::uint64_t> argument(unsigned index) const {
    return calling_code_ ? calling_code_->argument(registers_, index) : std::nullopt;
  }

  std::string name_thread(Address record) const {
    const auto thread = std::ranges::find(threads_, record, &JavaThread::address);
    return thread != threads_.end() ? fmt::format("thread \"{}\"", thread->name) : "another thread";
  }

  std::string foreign_environment() {
    const Address given(argument(0).value_or(0));
    for (const JavaThread& other : threads_) {
      constexpr std::uint64_t kLargestRecord = 1U << 14;
      if (given && other.address != crashed_.thread.address &&
          given - other.address < kLargestRecord && jni_->environment_of(other.address) == given)
        return "the JNIEnv of " + name_thread(other.address);
    }
    return {};
  }

  std::string find_bad_argument() {
    if (std::string foreign = foreign_environment(); !foreign.empty()) return foreign;
    std::vector<std::string_view> unknown;
    for (unsigned i = 0; i < function_.parameters.size(); ++i) {
      const auto parameter = static_cast<JniParameter>(function_.parameters[i]);
      if (parameter == JniParameter::other) continue;
      const std::optional<std::uint64_t> value = argument(i + 1);
      const std::string wrong = value ? what_is_wrong(parameter, Address(*value)) : "";
      if (!wrong.empty()) return fmt::format("{} as its {}", wrong, noun_for(parameter));
      if (!value && std::ranges::count(unknown, noun_for(parameter)) == 0)
        unknown.push_back(noun_for(parameter));
    }
    const Crash& crash = crashed_.crash;
    if (crash.kind == CrashKind::fatal_error && !crash.is_reported_by_vm)
      return "arguments that -Xcheck:jni rejected; the VM's output says why";
    const std::optional<Address> touched = crash.fault_address();
    if (unknown.empty() || crash.kind != CrashKind::signal) return {};
    if (touched && touched->value() < kSmallestPageBytes)
      return fmt::format("NULL, or a reference to null, as its {}", fmt::join(unknown, " or "));
    // The function itself follows nothing but its arguments.
    return is_top_frame_ ? fmt::format("an invalid {}", fmt::join(unknown, " or ")) : "";
  }

  /// Empty if nothing is.
  std::string what_is_wrong(JniParameter parameter, Address value) {
    if (!value) return parameter == JniParameter::object_or_null ? "" : "NULL";
    // The ID of an instance field is a number.
    if (parameter == JniParameter::field_id) return {};
    if (runtime_.memory().presence(value) == Presence::unmapped)
      return fmt::format("the invalid pointer {}", value);
    if (parameter == JniParameter::method_id || parameter == JniParameter::text ||
        parameter == JniParameter::buffer)
      return {};
    return what_is_wrong_with_reference(parameter, value);
  }

  std::string what_is_wrong_with_reference(JniParameter parameter, Address value) {
    const std::optional<JniReference> reference = jni_->look_up(value);
    if (!reference)
      return fmt::format("a dead reference ({}, deleted or of an earlier call)", value);
    if (reference->thread && reference->thread != crashed_.thread.address)
      return "a local reference of " + name_thread(reference->thread);
    if (!reference->object && reference->kind == JniReferenceKind::weak_global)
      return parameter == JniParameter::object_or_null ? ""
                                                       : "a weak reference to a collected object";
    if (!reference->object) return fmt::format("a dead reference ({}, deleted)", value);
    const JavaClass* type = nullptr;
    if (runtime_.gc().is_in_heap(reference->object))
      Findings().attempt("an object",
                         [&] { type = &Object(runtime_, reference->object).java_class(); });
    if (type == nullptr) return fmt::format("a dead reference ({}, to no object)", value);
    const bool is_wrong = (parameter == JniParameter::java_class && !is_mirror_type(*type)) ||
                          (parameter == JniParameter::string && type->name != "java.lang.String") ||
                          (parameter == JniParameter::array && !type->is_array);
    return is_wrong ? "a reference to a " + type->name : "";
  }

  /// A lookup that fails returns NULL. The VM has put its exception aside by now, but logged it.
  std::string failed_lookup(std::string_view argument) const {
    constexpr auto kErrors =
        std::to_array<std::pair<const char*, const char*>>({{"class", "NoClassDefFoundError"},
                                                            {"method ID", "NoSuchMethodError"},
                                                            {"field ID", "NoSuchFieldError"}});
    Findings costs_only_a_hint;
    for (const EventLog& log : runtime_.vitals().event_logs(costs_only_a_hint)) {
      const auto last = std::ranges::find(log.events | std::views::reverse, crashed_.thread.address,
                                          &VmEvent::thread);
      if (last == log.events.rend()) continue;
      for (const auto& [noun, error] : kErrors) {
        if (argument.find(noun) != std::string::npos &&
            last->text.find(fmt::format("java/lang/{}'", error)) != std::string::npos)
          return error;
      }
    }
    return {};
  }

  const Runtime& runtime_;
  const CrashedThread& crashed_;
  std::span<const JavaThread> threads_;
  std::unique_ptr<JniReader> jni_;
  JniFunction function_;
  bool is_top_frame_ = false;
  Registers registers_;
  std::optional<NativeFunction> calling_code_;
};

}  // namespace

JniFindings examine_jni_call(const Runtime& runtime, const CrashedThread& crashed,
                             std::span<const JavaThread> threads) {
  if (crashed.native_frames.empty() || !runtime.has(Part::jni)) return {};
  return JniCall(runtime, crashed, threads).examine();
}

}  // namespace vmcore
