#include "hotspot/code/stub_names.hpp"

#include <unordered_set>

#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {

std::vector<GeneratedCode> read_stub_routines(const Vm& vm, const CodeCache& cache) {
  constexpr std::size_t kMostStubs = 1U << 14;
  const AddressSpace& memory = vm.memory();
  std::vector<GeneratedCode> stubs;
  std::unordered_set<Address> seen;
  // The head of their list is not exported, and nothing else has their shape.
  for (const Variable& variable : read_variables(vm)) {
    for (Address desc = variable.word; stubs.size() < kMostStubs && !seen.contains(desc);) {
      const auto words = memory.try_read<std::array<Address, 6>>(desc);
      if (!words) break;
      const auto [next, group, name, begin_or_index, end_or_begin, maybe_end] = *words;
      // JDK 8 has a number before the code's bounds.
      const AddressRange code = cache.contains(begin_or_index)
                                    ? AddressRange{begin_or_index, end_or_begin}
                                    : AddressRange{end_or_begin, maybe_end};
      if (!vm.libjvm().range.contains(group) || !name || !cache.contains(code.begin) ||
          code.end < code.begin || !cache.contains(code.end - 1) || memory.view(name).empty())
        break;
      seen.insert(desc);
      const std::string whole = fmt::format("{}::{}", memory.c_string(group, Limits::kNameBytes),
                                            memory.c_string(name, Limits::kNameBytes));
      stubs.push_back({CodeKind::stub, code, whole, "the stub " + whole});
      desc = next;
    }
  }
  return stubs;
}

std::optional<GeneratedCode> find_interpreter_codelet(const Vm& vm, Address address) {
  constexpr std::uint64_t kCodeAlignment = 32;
  const Capability fields = vm.capability("codelets");
  const StructPtr queue = fields.static_pointer("AbstractInterpreter::_code");
  if (!queue) return std::nullopt;
  const Address begin = queue.pointer(fields.member("StubQueue::_stub_buffer"));
  const AddressRange all{begin + queue.integer(fields.member("StubQueue::_queue_begin")),
                         begin + queue.integer(fields.member("StubQueue::_queue_end"))};
  for (Address at = all.begin; all.contains(address) && at <= address;) {
    const StructPtr codelet = vm.at(at);
    const std::int64_t bytes = codelet.integer(fields.member("InterpreterCodelet::_size"));
    if (bytes < static_cast<std::int64_t>(kWord))
      throw CorruptData(at, fmt::format("the interpreter's codelet at {} has no size", at));
    if (address < at + bytes) {
      const std::string name = vm.memory().c_string(
          codelet.pointer(fields.member("InterpreterCodelet::_description")), Limits::kNameBytes);
      const Address code(
          align_up((at + fields.size_of("InterpreterCodelet")).value(), kCodeAlignment));
      return GeneratedCode{CodeKind::interpreter,
                           {code, at + bytes},
                           "Interpreter::" + name,
                           fmt::format("the interpreter's codelet \"{}\"", name)};
    }
    at += bytes;
  }
  return std::nullopt;
}

}  // namespace vmcore::hotspot
