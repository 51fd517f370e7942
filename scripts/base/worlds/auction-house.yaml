types:
  lot: {names: [Lot 14, Blue Vase, Harbour at Dusk, walnut desk, Lot 203, Silver Teapot, Pearl Choker, Carriage Clock, Winter Light], unnamed: 15, also: [item, piece]}
  restored lot: {of: lot, also: [has been restored, restored]}
  sale: {names: [Spring Sale, Old Masters, Estate 22, Winter Light, Asian Art Evening], unnamed: 2, also: [auction, auction event]}
  online sale: {of: sale, also: [held online, internet auction]}
  collector: {names: [Iris Vane, Hugo Brandt, Lady Ashby, Kwame Boateng, Mina Park, Leo Strand], unnamed: 6, also: [client, customer]}
  maker: {names: [Anton Weiss, Clara Dumont, Studio Orla, Jan de Wit, Sato Kenzo], unnamed: 4, also: [artist, creator]}
  country: {names: [France, Japan, Austria, Italy], also: [nation]}
  bid: {unnamed: 55, also: [offer, bid record]}
relations:
  offered in: {from: lot, to: sale, also: [listed in, comes up at]}
  made by: {from: lot, to: maker, optional: yes, also: [work of, attributed to]}
  consigned: {from: collector, to: lot, most: 3, also: [seller of, put up]}
  taught: {from: maker, to: maker, most: 2, also: [teacher of, trained]}
  origin: {from: [lot, maker, collector], to: country, also: [comes from, home country]}
  estimate: {from: lot, number: [200, 90000], also: [valuation, expected price]}
  reserve: {from: lot, number: [100, 60000], also: [reserve price, minimum price]}
  year made: {from: lot, year: [1700, 1990], also: [dates from, created in]}
  material: {from: lot, text: [porcelain, oak, bronze, canvas], also: [made of, medium]}
  sale date: {from: sale, date: [2022-01-01, 2024-12-31], also: [takes place on, held on]}
  bidder: {from: bid, to: collector, also: [placed by, offered by]}
  for: {from: bid, to: lot, also: [placed on, target lot]}
  amount: {from: bid, number: [150, 120000], also: [sum offered, bid value]}
  channel: {from: bid, text: [phone, room, absentee], also: [placed via, method]}
