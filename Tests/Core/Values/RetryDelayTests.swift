import TallybookValues
import Testing

@Suite struct RetryDelayTests {
  @Test func aDelayDoublesUpToItsBound() {
    let delays = Duration.seconds(3)...Duration.seconds(20)
    #expect((0...5).map(delays.delay(afterFailures:)) == [3, 3, 6, 12, 20, 20].map { .seconds($0) })
  }

  @Test func endlessFailuresDoNotOverflow() {
    let longest = Duration.seconds(Int64.max)
    #expect((Duration.seconds(1)...longest).delay(afterFailures: .max) == longest)
  }
}
