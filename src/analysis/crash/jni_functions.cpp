#include "analysis/crash/jni_functions.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

namespace vmcore {

std::vector<JniFunction> list_jni_functions() {
  static constexpr std::array kTypes{"Object", "Boolean", "Byte",  "Char",   "Short",
                                     "Int",    "Long",    "Float", "Double", "Void"};
  const std::span of_fields = std::span(kTypes).first(kTypes.size() - 1);
  const std::span primitives = of_fields.subspan(1);
  std::vector<JniFunction> all(4);
  // Words such as "GetObjectClass:o", with the parameters after the colon.
  const auto add = [&](std::string_view words) {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find(' '));
      const std::size_t colon = word.find(':');
      all.push_back({std::string(word.substr(0, colon)), word.substr(colon + 1)});
      words.remove_prefix(std::min(word.size() + 1, words.size()));
    }
  };
  const auto add_each = [&](std::string_view verb, std::span<const char* const> types,
                            std::string_view noun, std::string_view parameters) {
    for (const char* type : types)
      all.push_back({fmt::format("{}{}{}", verb, type, noun), parameters});
  };
  const auto add_calls = [&](std::string_view verb, std::string_view parameters) {
    for (const char* type : kTypes) {
      for (const char* form : {"", "V", "A"})
        all.push_back({fmt::format("{}{}Method{}", verb, type, form), parameters});
    }
  };
  add("GetVersion: DefineClass:-nb FindClass:t FromReflectedMethod:o FromReflectedField:o "
      "ToReflectedMethod:cm GetSuperclass:c IsAssignableFrom:cc ToReflectedField:cf Throw:o "
      "ThrowNew:c ExceptionOccurred: ExceptionDescribe: ExceptionClear: FatalError:t "
      "PushLocalFrame: PopLocalFrame:n NewGlobalRef:n DeleteGlobalRef:n DeleteLocalRef:n "
      "IsSameObject:nn NewLocalRef:n EnsureLocalCapacity: AllocObject:c NewObject:cm "
      "NewObjectV:cm NewObjectA:cm GetObjectClass:o IsInstanceOf:nc GetMethodID:ctt");
  add_calls("Call", "om");
  add_calls("CallNonvirtual", "o-m");
  add("GetFieldID:ctt");
  add_each("Get", of_fields, "Field", "of");
  add("SetObjectField:ofn");
  add_each("Set", primitives, "Field", "of");
  add("GetStaticMethodID:ctt");
  add_calls("CallStatic", "cm");
  add("GetStaticFieldID:ctt");
  add_each("GetStatic", of_fields, "Field", "-f");
  add("SetStaticObjectField:-fn");
  add_each("SetStatic", primitives, "Field", "-f");
  add("NewString:b GetStringLength:s GetStringChars:s ReleaseStringChars:-b NewStringUTF:t "
      "GetStringUTFLength:s GetStringUTFChars:s ReleaseStringUTFChars:-b GetArrayLength:a "
      "NewObjectArray:-cn GetObjectArrayElement:a SetObjectArrayElement:a-n");
  add_each("New", primitives, "Array", "");
  add_each("Get", primitives, "ArrayElements", "a");
  add_each("Release", primitives, "ArrayElements", "ab");
  add_each("Get", primitives, "ArrayRegion", "a--b");
  add_each("Set", primitives, "ArrayRegion", "a--b");
  add("RegisterNatives:cb UnregisterNatives:c MonitorEnter:o MonitorExit:o GetJavaVM:b "
      "GetStringRegion:s--b GetStringUTFRegion:s--b GetPrimitiveArrayCritical:a "
      "ReleasePrimitiveArrayCritical:a GetStringCritical:s ReleaseStringCritical:s "
      "NewWeakGlobalRef:n DeleteWeakGlobalRef:n ExceptionCheck: NewDirectByteBuffer: "
      "GetDirectBufferAddress:n GetDirectBufferCapacity:n GetObjectRefType:n GetModule:c "
      "IsVirtualThread:n GetStringUTFLengthAsLong:s");
  return all;
}

}  // namespace vmcore
