// The posts on a show's wall.

/** `actions`, if given, makes the part that stands under each post. */
function wall(invitation, actions) {
  const list = h("ol.posts");
  const empty = emptyState("bubble", t("Nothing here yet"), invitation);
  const show = keyedList(list, "post", (post) => wallPost(actions?.(post)));
  function update({ items }) {
    empty.hidden = items.length > 0;
    glide(list, () => show(items));
  }
  return { node: h("div.wall", list, empty), update };
}

function wallPost(actions) {
  const content = h("div.content");
  let drawn;
  function update(post) {
    actions?.update(post);
    const { author, username, avatar: photo, staff, title, text, image, at } = post;
    const shown = JSON.stringify([username, photo, staff, title, text, image]);
    if (shown === drawn) return;
    drawn = shown;
    const name = h("bdi.name", username ?? t("The show"));
    fill(
      content,
      h(
        "header",
        avatar(author, username, photo),
        name,
        staff && h("span.tag", t("Crew")),
        h("time", { datetime: at }, timeOfDay(at)),
      ),
      title && h("p.title", { dir: "auto" }, title),
      h("p.text", { dir: "auto" }, text),
      image && (staff ? staffPicture(image, "", "full") : membersPicture(image, t("The picture in this post"))),
    );
  }
  return { node: h("li.post", content, actions?.node), update };
}

/** Like a post, comment on it, and delete it if it is the user's own, or else report it. */
function postActions({ post, author }, user) {
  let isLiked = false;
  const likes = h("span");
  const react = () => sendOrToast("post.react", { post, reaction: isLiked ? "none" : "like" });
  const like = button("quiet.like", react, icon("heart"), unseen(t("Like")), likes);
  const thread = commentThread(post, user);
  const other = author === user ? deleteButton("post", post) : reportButton("post", post);

  function update(latest) {
    isLiked = latest.reaction === "like";
    like.setAttribute("aria-pressed", isLiked);
    setText(likes, latest.likes ? figure(latest.likes) : "");
    thread.update(latest);
  }
  return { node: h("div", h("footer", like, thread.toggle, other), thread.node), update };
}
