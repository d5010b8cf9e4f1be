import TallybookAccounts
import TallybookFeatureKit

extension Feeds: PictureHolder {
  /// A post's readers may see its picture. If the post was reported, staff may see the picture even after an
  /// edit or a deletion.
  package static func status(of reference: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
  {
    let (feeds, post) = (context.feeds, PostID(place.id))
    guard place.kind == "post", let position = try feeds.position(of: post, nil) else { return nil }
    let inPost = try PictureStatus(
      isThere: unlessRefused { try feeds.existing(post) }?.item.image == reference,
      isShown: unlessRefused { try Reader(context).readable(post) } != nil)
    let inReport = try PictureStatus(
      isThere: feeds.moderationQueue.versions(of: position, limit: 11).contains { $0.image == reference },
      isShown: context.isStaff)
    return max(inPost, inReport)
  }
}
