types:
  artist: {names: [The Paper Kites Club, Nina Vale, DJ Koru, Redwater, Otis Crane, blink 77, Luna Park, Sofia Marsh], unnamed: 6, also: [performer, act]}
  band: {of: artist, also: [group, music group]}
  album: {names: [Night Drive, Salt and Honey, Redwater, Glass Houses, Volume 3, Low Tide, afterglow], unnamed: 16, also: [record, LP]}
  live album: {of: album, also: [live recording, is live]}
  song: {names: [Hold the Line, Paper Moon, Ten Summers, Runaway Train, Blue Hour, Cinders, 4 Walls, Low Tide], unnamed: 35, also: [track, tune]}
  label: {names: [Harvest Moon Records, Subtone, Big Oak, Kite Music], also: [record company, record label]}
  genre: {names: [jazz, rock, folk, hip hop, soul, techno], also: [style, musical style]}
relations:
  by: {from: [album, song], to: artist, also: [performed by, recording artist]}
  appears on: {from: song, to: album, most: 2, also: [track of, included on]}
  wrote: {from: artist, to: song, most: 5, also: [composer of, author of]}
  signed to: {from: artist, to: label, optional: yes, also: [under contract with, records for]}
  has genre: {from: [album, artist], to: genre, most: 2, also: [style of music, classified as]}
  influenced: {from: artist, to: artist, most: 3, also: [inspired, influence on]}
  cover of: {from: song, to: song, optional: yes, also: [remake of, original version]}
  duration: {from: song, number: [2, 12], also: [length in minutes, running time]}
  number of streams: {from: song, number: [1000, 9000000], also: [plays, play count]}
  copies sold: {from: album, number: [500, 4000000], also: [sales, units sold]}
  price: {from: album, number: [5.0, 40.0], also: [cost, retail price]}
  release date: {from: album, date: [2005-01-01, 2022-12-31], also: [released, issued on]}
  founded: {from: label, year: [1950, 2010], also: [year established, founding year]}
  country: {from: [artist, label], text: [Canada, Ireland, Japan, Brazil, Sweden], also: [country of origin, comes from]}
