types:
  member: {names: [Jade Moss, Omar Haddad, Finn Clarke, Rosa Vidal, Chen Yu, Alex Roy, Greta Holm], unnamed: 16, also: [gym member, client]}
  student member: {of: member, also: [is a student, student]}
  coach: {names: [Tess Boyd, Viktor Hale, Alex Roy, Nina Okoro, Sol Marin], unnamed: 3, also: [instructor, trainer]}
  class: {names: [Spin 45, Power Yoga, boxfit, Core Blast, Aqua Class, Kettlebells 101, stretch and flow], unnamed: 7, also: [session, workout]}
  beginner class: {of: class, also: [suitable for beginners, entry-level class]}
  branch: {names: [Riverside, Old Mill, Central, Unit 9, Park Gym], also: [club, location]}
  branch with pool: {of: branch, also: [has a pool, club with swimming pool]}
relations:
  attends: {from: member, to: class, most: 3, also: [takes, signed up for]}
  led by: {from: class, to: coach, also: [taught by, class leader]}
  at: {from: [member, coach, class], to: branch, also: [belongs to branch, site]}
  referred: {from: member, to: member, most: 2, also: [recruited, brought in]}
  age: {from: [member, coach], number: [16, 75], also: [years old, age in years]}
  height: {from: member, number: [150, 202], also: [height in cm, stature]}
  body weight: {from: member, number: [48, 130], also: [weighs, kilos]}
  bench press: {from: member, number: [20, 170], also: [bench record, best bench]}
  monthly fee: {from: member, number: [15, 90], also: [pays per month, dues]}
  joined: {from: member, date: [2016-01-01, 2024-06-30], also: [member since, sign-up date]}
  expires: {from: member, date: [2024-07-01, 2026-12-31], also: [member until, expiry date]}
  starts at: {from: class, number: [0, 23], also: [start time, hour]}
  number of places: {from: class, number: [6, 40], also: [capacity, spots]}
  weekday: {from: class, text: [Monday, Wednesday, Friday, Saturday], also: [held on, day of the week]}
