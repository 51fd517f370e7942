types:
  play: {names: [The Glass Orchard, Hamlet, Two Left Shoes, after the flood, Room 101, A Play for Voices, Salt, Medea, Night Ferry], unnamed: 7, also: [show, stage work]}
  musical: {of: play, also: [is a musical, sung show]}
  suitable for children: {of: play, also: [family show, child-friendly]}
  actor: {names: [Maud Ellery, Kit Osei, Rosa Quinn, Felix Aram, Tamsin Cho, Leo Varga, Medea], unnamed: 9, also: [performer, cast member]}
  playwright: {names: [Nora Flint, Shakespeare, Ivo Marsh, Dede Okafor, Paul Sorel], also: [dramatist, writer]}
  venue: {names: [The Lantern, Studio 2, Royal Corn Theatre, the shed, Pier Pavilion], also: [theatre, playhouse]}
  open-air venue: {of: venue, also: [is outdoors, outdoor theatre]}
  award: {names: [Golden Mask, Critics Laurel, Fringe Star, Curtain Prize], also: [prize, honour]}
relations:
  written by: {from: play, to: playwright, also: [author, script by]}
  appears in: {from: actor, to: play, most: 3, also: [acts in, is cast in]}
  understudies: {from: actor, to: actor, most: 2, also: [covers for, is stand-in for]}
  staged at: {from: play, to: venue, also: [on at, performed at]}
  won: {from: [play, actor, playwright], to: award, most: 2, also: [received, winner of]}
  genre: {from: play, text: [comedy, tragedy, farce, thriller], also: [kind of drama, category]}
  opens: {from: play, date: [2024-01-01, 2024-08-31], also: [opening night, runs from]}
  closes: {from: play, date: [2024-09-01, 2025-06-30], also: [final performance, runs until]}
  curtain time: {from: play, number: [11, 22], also: [starts at, start hour]}
  running time: {from: play, number: [45, 220], also: [length, minutes]}
  ticket price: {from: play, number: [8, 95], also: [cost, admission]}
  number of seats: {from: venue, number: [50, 1600], also: [capacity, size]}
  age: {from: [actor, playwright], number: [18, 85], also: [years old]}
  height: {from: actor, number: [150, 200], also: [stature, centimetres]}
