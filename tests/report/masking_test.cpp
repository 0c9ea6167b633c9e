#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "report/masking/command_lines.hpp"
#include "report/masking/damage.hpp"
#include "report/masking/messages.hpp"

namespace vmcore::report::masking {
namespace {

/// A text, and what is left of it, with @@ for the mask. Nothing for one that stays whole.
struct MaskingCase {
  std::string text;
  std::string masked;
};

template <class Mask>
void expect_masked(const Mask& mask, const std::vector<MaskingCase>& cases) {
  for (auto [text, masked] : cases) {
    if (masked.empty()) masked = text;
    if (const std::size_t at = masked.find("@@"); at != std::string::npos)
      masked.replace(at, 2, "<masked>");
    EXPECT_EQ(mask(text), masked);
    EXPECT_EQ(mask(masked), masked);
  }
}

TEST(Masking, PairsInMessages) {
  expect_masked(mask_message, {{"bad t=a,b;c&d here", "bad t=@@ here"},
                               {"(pin=1234), then", "(pin=@@), then"},
                               {"key = x y", "key = @@ y"},
                               {R"(key="x \" y" z)", "key=@@ z"},
                               {"a=1,b='x y' z", "a=@@ z"},
                               {"PWD={x y} z", "PWD=@@ z"},
                               {R"({"key": "x y"})", R"({"key": @@})"},
                               {"key='never closed", "key=@@"},
                               {"size=x", "size=@@"},
                               {"errno=12 pc=0x7f00 -XX:MaxMetaspaceSize=64m"},
                               {"Assertion `a == b && c != d && e <= f' failed."},
                               {"Pool::operator=(Pool const&) ends in ="}});
}

TEST(Masking, UrlsInMessages) {
  expect_masked(mask_message, {{"to https://u:p@host/x.", "to https://@@@host/x."},
                               {"amqp://u:p/@q@host", "amqp://@@@host"},
                               {"https://token@host", "https://@@@host"},
                               {"https://u:p=q@host", "https://@@"},
                               {"https://u:cut", "https://@@"},
                               {"\"https://cut...\"", "\"https://@@...\""},
                               {"https://host/x?token", "https://host/x?@@"},
                               {"https://host/x?token&a=b", "https://host/x?@@"},
                               {"db://host/x?pw=p@q&u=v", "db://host/x?pw=@@"},
                               {"jdbc:oracle:thin:u/p@host", "jdbc:@@@host"},
                               {"u:p@tcp(host)", "u:@@@tcp(host)"},
                               {"http://host:80/x (http://[::1]:80) db://a:1,b:2/x"},
                               {"file:///opt/jdk@17 java.lang.Object@1f a::b@plt"}});
}

TEST(Masking, Options) {
  const std::vector<std::string> flags{"MaxRAMPercentage"};
  expect_masked([&](std::string_view option) { return mask_option(option, flags); },
                {{"-Xmx1g"},
                 {"-XX:+UseG1GC"},
                 {"-XX:MaxRAMPercentage=75.0"},
                 {"-XX:ErrorFile=/logs/%p.log"},
                 {"-Xlog:gc*:file=gc.log"},
                 {"-Xbootclasspath/a:a.jar"},
                 {"-Dswitch"},
                 {"-javaagent:/a.jar"},
                 {"exit"},
                 {"-XX:Pin=1234", "-XX:Pin=@@"},
                 {"-XX:OnOutOfMemoryError=a b", "-XX:OnOutOfMemoryError=@@"},
                 {"-Djava.home.key=x", "-Djava.home.key=@@"},
                 {"-Dkey:x", "-Dkey:@@"},
                 {"-Djava.security.policy=ftp://u:p@h", "-Djava.security.policy=ftp://@@@h"},
                 {"-Dsun.java.command=Main x", "-Dsun.java.command=Main @@"},
                 {"-agentlib:jdwp=address=1", "-agentlib:jdwp=@@"},
                 {"-Xrunagent:x", "-Xrunagent:@@"},
                 {"stray", "@@"}});
}

TEST(Masking, TheKernelsCommandLine) {
  expect_masked(mask_process_arguments, {{""},
                                         {"/bin/java -Xss1m -jar a.jar"},
                                         {"java -jar a.jar -px", "java -jar a.jar @@"},
                                         {"java -Dkey= x Main", "java -Dkey=@@"},
                                         {"java --module=a/B -px", "java --module=@@"},
                                         {"server -Xmx1g", "server @@"},
                                         {"-px", "@@"}});
}

TEST(Masking, NumbersFoundAtDamage) {
  const AddressSpace memory({{{Address(0x70000000), Address(0x80000000)}, Presence::not_dumped}});
  expect_masked([&](std::string_view text) { return mask_account_of_damage(text, &memory); },
                {{"skipped 1,234,567,890 bytes at 0x74657260 up to 0x80000000, for 0x28"},
                 {"libjvm.so+0x123456 is not in /date=1/core-1766670000"},
                 {"has 0x74657260 for its class", "has @@ for its class"},
                 {"no code is at 0x90ff1234", "no code is at @@"},
                 {"the length -1952805475", "the length -@@"},
                 {"thread \"GET /a?b=c\": lost", "thread \"GET /a?b=@@\": lost"}});
}

TEST(Masking, AnyTextKeepsNoValue) {
  const auto texts = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a=:/@?. ")));
  EXPECT_TRUE(rc::check([&] {
    const std::string text = *texts + " key=XYZ " + *texts + " db://u:XYZ@host " + *texts;
    RC_ASSERT(mask_account_of_damage(text, nullptr).find("XYZ") == std::string::npos);
    RC_ASSERT(mask_message(text).find("XYZ") == std::string::npos);
  }));
}

TEST(Masking, LongTextsTakeLinearTime) {
  for (const std::string_view piece : {"a=", "=", "a='", ":///", "\": ", "size=1 ", "@:", " "}) {
    std::string text = "t=XYZ ";
    while (text.size() < 1U << 19) text += piece;
    EXPECT_TRUE(mask_account_of_damage(text, nullptr).starts_with("t=<masked> "));
    EXPECT_TRUE(mask_message(text).starts_with("t=<masked> "));
  }
}

}  // namespace
}  // namespace vmcore::report::masking
