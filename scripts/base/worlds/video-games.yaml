types:
  game: {names: [Star Drifter, Hollow Keep, Turbo Kart 3, pixel farm, Ashfall, Ashfall II, Neon Tide, Dungeon 99, Moth, Iron League, Quasar], unnamed: 22, also: [video game, title]}
  multiplayer game: {of: game, also: [is multiplayer, multiplayer]}
  studio: {names: [Red Anvil, Tinybyte, Moth, Kitsune Works, Polar Soft, 8bit Forge], unnamed: 3, also: [game company, company]}
  platform: {names: [PC, Switch, PS5, Xbox, Dreamcast, Quasar], also: [system, console]}
  genre: {names: [puzzle, racing, shooter, strategy, platformer, horror], also: [category, kind of game]}
  character: {names: [Captain Vex, Lumi, Brother Oak, Zed-4, Mira Kane, Gribble], unnamed: 8, also: [hero, figure]}
relations:
  developer: {from: game, to: studio, also: [developed by, made by]}
  published: {from: studio, to: game, most: 6, also: [publisher of, distributes]}
  runs on: {from: game, to: platform, most: 3, also: [available for, playable on]}
  has genre: {from: game, to: genre, most: 2, also: [classed as, style]}
  sequel to: {from: game, to: game, optional: yes, also: [follows, predecessor]}
  appears in: {from: character, to: game, most: 4, also: [featured in, present in]}
  release year: {from: [game, platform], year: [1995, 2024], also: [came out in, launched]}
  price: {from: game, number: [2, 70], also: [cost, store price]}
  score: {from: game, number: [30, 99], also: [review score, rating]}
  copies sold: {from: game, number: [5000, 9000000], also: [sales, units sold]}
  playtime: {from: game, number: [2, 120], also: [hours to finish, length]}
  last patched: {from: game, date: [2020-01-01, 2024-12-31], also: [latest update, updated on]}
  number of employees: {from: studio, number: [3, 900], also: [staff, headcount]}
  country: {from: studio, text: [Japan, Sweden, Canada, Poland, France], also: [based in, headquarters]}
