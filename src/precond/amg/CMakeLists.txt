target_sources(hsp_objects PRIVATE
    aggregates.c amg.c coarsest.c cycle.c filter.c galerkin.c hierarchy.c links.c operators.c
    prolongator.c report.c slabs.c smoother.c survey.c tentative.c transfers.c unknowns.c)
