types:
  task: {names: [excavation, pour slab, Roof Frame, wiring, Task 17, plastering, drainage, glazing], unnamed: 12, also: [job, work item]}
  outdoor task: {of: task, also: [done outdoors, outside job]}
  worker: {names: [Piotr Zajac, Mo Farouk, Ellie Grant, Sean Duffy, Ana Lobo, Big Kev], unnamed: 9, also: [builder, site worker]}
  apprentice: {of: worker, also: [is in training, trainee]}
  machine: {names: [Crane 2, Digger D4, Big Kev, mixer one, Hoist North, Loader 80], unnamed: 5, also: [plant item, equipment]}
  electric machine: {of: machine, also: [runs on electricity, electric]}
  zone: {names: [Block A, Block B, basement, East Yard, Zone 5], also: [site area, section]}
  firm: {names: [Hartley Build, Norcon, Apex Plant, Rowe Brothers], also: [contractor, company]}
  shift: {unnamed: 48, also: [timesheet entry, work stint]}
relations:
  depends on: {from: task, to: task, most: 3, also: [waits for, prerequisite]}
  located in: {from: [task, machine], to: zone, also: [in, whereabouts]}
  employs: {from: firm, to: worker, most: 5, also: [employer of, has on payroll]}
  certified for: {from: worker, to: machine, most: 3, also: [may operate, licensed on]}
  trade: {from: worker, text: [bricklayer, electrician, carpenter, plumber], also: [occupation, works as]}
  hourly rate: {from: [worker, machine], number: [12, 140], also: [cost per hour, charge]}
  weight: {from: machine, number: [1, 60], also: [tonnes, mass]}
  start date: {from: task, date: [2024-01-01, 2024-06-30], also: [begins on, scheduled from]}
  due date: {from: task, date: [2024-07-01, 2025-03-31], also: [deadline, scheduled until]}
  worked by: {from: shift, to: worker, also: [person on duty, logged by]}
  spent on: {from: shift, to: task, also: [booked to, activity]}
  hours: {from: shift, number: [2, 12], also: [number of hours, duration]}
  clock-in time: {from: shift, number: [0, 23], also: [clocked in at, starting hour]}
  day: {from: shift, date: [2024-01-01, 2024-12-31], also: [worked on date, shift date]}
