#include "hotspot/code/generated_code.hpp"

#include <algorithm>
#include <csignal>

#include "hotspot/code/debug_info.hpp"
#include "hotspot/code/methods.hpp"
#include "hotspot/code/stub_names.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {
namespace {

std::string exclude_option_for(const Method& method) {
  // The name of a hidden class ends with its address.
  const std::size_t hidden = method.class_name.find('/');
  return fmt::format("-XX:CompileCommand=exclude,{}{}::{}", method.class_name.substr(0, hidden),
                     hidden != std::string::npos ? "*" : "", method.name);
}

class HotSpotCode final : public CodeReader {
 public:
  explicit HotSpotCode(const Vm& vm)
      : vm_(vm),
        fields_(vm.capability("compile_tasks")),
        formats_(read_release_formats(vm)),
        cache_(vm),
        methods_(vm, formats_.stream_bias) {}

  std::optional<GeneratedCode> code_at(Address address) override {
    if (!cache_.contains(address)) return std::nullopt;
    if (auto codelet = find_interpreter_codelet(vm_, address)) return codelet;
    const CodeBlob* blob = cache_.blob_holding(address);
    if (blob == nullptr) return std::nullopt;
    if (blob->kind == BlobKind::compiled_method) return describe_nmethod(*blob);
    if (!stubs_) stubs_ = read_stub_routines(vm_, cache_);
    const auto stub = std::ranges::find_if(
        *stubs_, [&](const GeneratedCode& each) { return each.instructions.contains(address); });
    if (stub != stubs_->end()) return *stub;
    return GeneratedCode{CodeKind::stub, blob->code, blob->name, "the stub " + blob->name};
  }

  std::vector<Frame> frames_at(Address pc) override {
    const CodeBlob* blob = cache_.find(pc);
    if (blob == nullptr || blob->kind != BlobKind::compiled_method) return {};
    const std::optional<PcDesc> desc = cache_.describe(*blob, pc);
    if (!desc || !desc->exact) return {};
    std::vector<std::uint8_t> scratch;
    const Bytes stream = vm_.memory().bytes(blob->scopes.begin, blob->scopes.size(), scratch);
    std::vector<Frame> frames;
    for (const Scope& scope :
         DebugInfo(Cursor(stream, blob->scopes.begin), formats_).scopes(desc->scope)) {
      const MethodRecord& method =
          methods_.at(vm_.memory().pointer(blob->metadata + kWord * scope.method_index - kWord));
      const int bci = std::max(scope.bci, 0);
      frames.push_back({.kind = FrameKind::compiled,
                        .inlined = true,
                        .pc = pc,
                        .line = line_at(method.lines, bci),
                        .java_method = method.shared_from_this(),
                        .bci = bci});
    }
    if (!frames.empty()) frames.back().inlined = false;
    return frames;
  }

  std::optional<CompileTask> task_of(const JavaThread& thread) override {
    if (!thread.address || thread.name.find("CompilerThread") == std::string::npos)
      return std::nullopt;
    // A JVMCI compiler has no ciEnv, nor has any once it is done, so the thread's own field is
    // read.
    const Address env = thread.address + fields_.member("CompilerThread::_env").offset;
    const StructPtr task =
        vm_.at(vm_.memory().pointer(env + fields_.constant("CompilerThread::task_from_env")));
    if (!task) return std::nullopt;
    const auto number = [&](std::string_view key) { return task.integer(fields_.member(key)); };
    return make_task(task.pointer(fields_.member("CompileTask::_method")),
                     number("CompileTask::_compile_id"), number("CompileTask::_comp_level"),
                     number("CompileTask::_osr_bci"));
  }

  Address native_function_of(const Method& method) override {
    return method.is_native ? vm_.memory().pointer(method.address + fields_.size_of("Method"))
                            : Address();
  }

  std::string_view intended_fault(const Crash& crash, const JavaThread& thread) override {
    const std::uint64_t page_bytes = vm_.process().page_bytes;
    constexpr std::uint64_t kGuardPages = 8;
    const std::optional<GeneratedCode> code =
        crash.registers ? code_at(crash.registers->pc) : std::nullopt;
    if (!code || crash.signal->code <= 0) return {};
    if (crash.signal->number == SIGFPE) return "check for division by zero";
    const std::optional<Address> touched = crash.fault_address();
    if (crash.signal->number != SIGSEGV || !touched) return {};
    if (*touched - thread.stack.begin < kGuardPages * page_bytes) return "check for stack overflow";
    if (touched->value() < page_bytes ||
        *touched - Address(vm_.reference_format().base) < page_bytes)
      return is_null_check(*code, crash.registers->pc) ? "null check" : "";
    // The polling page is the VM's only mapping of one page that cannot be read.
    const Segment* page = vm_.memory().segment_at(*touched);
    const bool is_poll = crash.signal->code == SEGV_ACCERR && crash.access != MemoryAccess::write &&
                         page != nullptr && page->range.begin == *touched &&
                         page->range.size() == page_bytes;
    return is_poll ? "safepoint poll" : "";
  }

 private:
  CompileTask make_task(Address method, std::int64_t id, std::int64_t tier, std::int64_t bci) {
    constexpr int kTopTier = 4;
    const MethodRecord& record = methods_.at(method);
    const bool is_jvmci = vm_.vm_flags().integer("UseJVMCICompiler").value_or(0) != 0;
    const std::string_view top_compiler = is_jvmci ? "JVMCI" : "C2";
    return {record.shared_from_this(),
            tier == kTopTier ? top_compiler : "C1",
            static_cast<int>(id),
            static_cast<int>(tier),
            bci >= 0 ? std::optional(static_cast<int>(bci)) : std::nullopt,
            exclude_option_for(record)};
  }

  std::int64_t field_of(const CodeBlob& blob, std::string_view key) const {
    return vm_.at(blob.address).integer(fields_.member(key));
  }

  GeneratedCode describe_nmethod(const CodeBlob& blob) {
    const MethodRecord& method = methods_.at(blob.method);
    GeneratedCode code{CodeKind::native_wrapper, blob.code,
                       fmt::format("{}.{}", method.class_name, method.name)};
    if (const Address stubs = blob.address + field_of(blob, "nmethod::_stub_offset");
        blob.code.contains(stubs) && stubs != blob.code.begin)
      code.instructions.end = stubs;
    if (method.is_native) {
      code.description = fmt::format("the wrapper of native method {}", code.name);
      return code;
    }
    constexpr std::int64_t kTierBits = 7;
    code.kind = CodeKind::compiled_method;
    code.task = make_task(blob.method, field_of(blob, "nmethod::_compile_id"),
                          field_of(blob, "nmethod::_comp_level") & kTierBits,
                          static_cast<std::int32_t>(field_of(blob, "nmethod::_entry_bci")));
    code.description = fmt::format("the nmethod of {} ({}, tier {}, compile id {}{})", code.name,
                                   code.task->compiler, code.task->tier, code.task->id,
                                   code.task->osr_bci ? ", OSR" : "");
    return code;
  }

  /// Compiled code lists its null checks, and so tells them from a bad address given to Unsafe.
  bool is_null_check(const GeneratedCode& code, Address pc) {
    constexpr std::uint32_t kMostChecks = 1U << 16;
    if (code.kind != CodeKind::compiled_method)
      return code.kind == CodeKind::interpreter ||
             code.name.find("table chunks") != std::string::npos;
    const CodeBlob& blob = *cache_.blob_holding(pc);
    const Address base = fields_.has("nmethod::_immutable_data")
                             ? Address(field_of(blob, "nmethod::_immutable_data"))
                             : blob.address;
    const Address table = base + field_of(blob, "nmethod::_nul_chk_table_offset");
    const auto entry = [&](std::uint64_t index) {
      return vm_.memory().try_read<std::uint32_t>(table + 4 * index).value_or(0);
    };
    for (std::uint32_t i = 0; i < entry(0) && entry(0) < kMostChecks; ++i) {
      if (blob.code.begin + entry(1 + 2 * i) == pc) return true;
    }
    return false;
  }

  const Vm& vm_;
  Capability fields_;
  ReleaseFormats formats_;
  CodeCache cache_;
  Methods methods_;
  std::optional<std::vector<GeneratedCode>> stubs_;
};

}  // namespace

std::unique_ptr<CodeReader> open_code_reader(const Vm& vm) {
  return std::make_unique<HotSpotCode>(vm);
}

}  // namespace vmcore::hotspot
