#include "vmcore/analysis/signature.hpp"

#include <gtest/gtest.h>

#include <csignal>

namespace vmcore {
namespace {

Frame frame_of_java(std::string class_name, std::string method, int line) {
  Frame frame;
  frame.java_method = std::make_shared<Method>(Method{std::move(class_name), std::move(method)});
  frame.line = line;
  return frame;
}

Frame frame_of_library(std::string module, std::uint64_t offset, std::string symbol = {}) {
  Frame frame;
  frame.kind = FrameKind::native;
  frame.native_location = std::make_shared<NativeLocation>(NativeLocation{
      .symbol = std::move(symbol), .module = std::move(module), .module_offset = offset});
  return frame;
}

std::string signature_of(std::vector<Frame> frames, CrashKind kind = CrashKind::signal,
                         std::string message = {}) {
  const OsThread failing;
  CrashScene scene;
  scene.is_ending_known = true;
  scene.crash = {.kind = kind,
                 .signal = Signal{SIGSEGV, SEGV_MAPERR},
                 .message = std::move(message),
                 .os_thread = &failing};
  JavaThread& thread = scene.threads.emplace_back();
  thread.os_thread = &failing;
  thread.frames = std::move(frames);
  return crash_signature(scene).signature;
}

TEST(Signature, SkipsLambdaClassesAndTheNumbersOfLambdaBodies) {
  EXPECT_EQ(signature_of({frame_of_library("/a/libz.so", 1, "inflate"),
                          frame_of_java("a.B$$Lambda$14/0x0000000800c03000", "run", 0),
                          frame_of_java("a.B", "lambda$main$3", 9)}),
            "signal|SIGSEGV|inflate|a.B.lambda$main:9");
}

TEST(Signature, IgnoresTheRandomNamesOfUnpackedLibraries) {
  const auto in = [](const char* path, std::uint64_t offset) {
    return signature_of({frame_of_library(path, offset)});
  };
  EXPECT_EQ(in("/tmp/librocksdbjni8412.so", 16), in("/var/librocksdbjni77.so", 16));
  EXPECT_EQ(in("/tmp/snappy-3f2a-beef-libsnappy.so", 16),
            in("/tmp/snappy-ab12-0c1d-libsnappy.so", 16));
  EXPECT_NE(in("/tmp/librocksdbjni77.so", 16), in("/tmp/librocksdbjni77.so", 32));
  EXPECT_NE(in("/tmp/liba1.so", 16), in("/tmp/libb1.so", 16));
}

TEST(Signature, NamesAThreadOfTheVmByOffsetEvenWithSymbols) {
  EXPECT_EQ(signature_of({frame_of_library("/lib/libc.so.6", 5),
                          frame_of_library("/jdk/libjvm.so", 0x70, "G1ParScanThreadState::trim")}),
            "signal|SIGSEGV|libjvm.so+0x70");
}

TEST(Signature, MasksNumbersInMessages) {
  const auto of = [](const char* message) {
    return signature_of({}, CrashKind::fatal_error, message);
  };
  EXPECT_EQ(of("bad oop 0x00007f12ab at 12"), of("bad oop 0xffeeffee at 7"));
  EXPECT_NE(of("bad oop 0x10"), of("bad klass 0x10"));
}

TEST(Signature, AFullHeapIsOneCauseHoweverTheVmWordsIt) {
  const auto of = [](const std::string& area) {
    return signature_of({}, CrashKind::out_of_memory, "OutOfMemory encountered: " + area);
  };
  EXPECT_EQ(of("Java heap space"), of("GC overhead limit exceeded"));
  EXPECT_NE(of("Java heap space"), of("Metaspace"));
}

TEST(Signature, AnUnreadableEndingIsNotHealthy) {
  EXPECT_EQ(crash_signature(CrashScene()).signature, "unknown");
}

}  // namespace
}  // namespace vmcore
