// Which of a thread's frames are to blame.

#include <algorithm>

#include "vmcore/analysis/crash_scene.hpp"

namespace vmcore {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view each) { return text.starts_with(each); });
}

/// Lambdas and other hidden classes are named by a counter or an address.
bool has_lasting_name(const Frame& frame) {
  return frame.kind != FrameKind::native &&
         frame.method().class_name.find('/') == std::string::npos &&
         frame.method().class_name.find("$$Lambda") == std::string::npos;
}

bool is_application_code(const Frame& frame) {
  return has_lasting_name(frame) && frame.kind != FrameKind::native_method &&
         plumbing_of(frame).empty() &&
         !starts_with_any(frame.method().class_name, {"java.", "javax.", "jdk.", "sun."});
}

/// The standard library's templates, and the methods of jni.h, are compiled into the program's own
/// files.
bool is_cxx_template(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find('<'));
  return starts_with_any(
      symbol, {"std::", "void std::", "__gnu_cxx::", "__cxa_", "__cxxabiv1::", "JNIEnv_::"});
}

std::string_view native_plumbing_of(const Frame& frame) {
  const std::string_view file = module_name(frame);
  if (starts_with_any(file, {"libc.", "libc-2", "libm.", "libm-2", "libpthread", "ld-", "[vdso]",
                             "linux-vdso"}))
    return "libc";
  if (starts_with_any(file, {"libstdc++", "libc++", "libgcc_s"}) ||
      is_cxx_template(frame.native().symbol))
    return "the C++ runtime";
  if (starts_with_any(file, {"libffi", "libjffi", "jffi", "libfallbackLinker"})) return "libffi";
  // JNA unpacks its library to a file such as jna1234.tmp.
  const bool is_unpacked = file.starts_with("jna") && file.ends_with(".tmp");
  return is_unpacked || file.starts_with("libjnidispatch") ? "JNA" : "";
}

/// What a signal interrupted has no part in what its handler does.
std::span<const Frame> uninterrupted_frames(const JavaThread& thread) {
  return {thread.frames.begin(), std::ranges::find_if(thread.frames, [](const Frame& each) {
            return each.signal.has_value();
          })};
}

}  // namespace

std::string_view plumbing_of(const Frame& frame) {
  if (frame.kind == FrameKind::native) return native_plumbing_of(frame);
  const std::string& owner = frame.method().class_name;
  if (owner.starts_with("com.sun.jna.")) return "JNA";
  if (starts_with_any(owner, {"com.kenai.jffi.", "jnr.ffi."})) return "libffi";
  if (starts_with_any(owner, {"java.lang.invoke.", "jdk.internal.foreign.abi."}))
    return "method handles";
  return owner.substr(owner.rfind('.') + 1).starts_with("$Proxy") ? "a proxy" : "";
}

const Frame* java_site(const JavaThread& thread) {
  const std::span<const Frame> frames = uninterrupted_frames(thread);
  for (const auto is_wanted : {is_application_code, has_lasting_name}) {
    const auto found = std::ranges::find_if(frames, is_wanted);
    if (found != frames.end()) return &*found;
  }
  return nullptr;
}

const Frame* library_site(const JavaThread& thread) {
  for (const Frame& frame : uninterrupted_frames(thread)) {
    if (frame.kind != FrameKind::native) break;
    // Only a debug file knows of inlined functions, and the next machine may lack it.
    if (!frame.inlined && !frame.native().module.empty() && !is_vm_library(module_name(frame)) &&
        plumbing_of(frame).empty())
      return &frame;
  }
  return nullptr;
}

}  // namespace vmcore
