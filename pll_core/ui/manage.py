"""Renaming, updating and deleting the open project."""

import streamlit as st

from pll_core.project import jobs
from pll_core.project.store import Project
from pll_core.project.workbench import Workbench
from pll_core.ui import upload
from pll_core.ui.session import open_project


def show(project: Project) -> None:
    with st.expander("Rename, update or delete this project"):
        left, right = st.columns(2, gap="large")
        with left:
            name = st.text_input("Name", project.name, max_chars=120)
            if name != project.name:
                project.rename(name)
                st.rerun()
            sure = st.checkbox("Delete the data, the runs and all decisions, for good")
            if st.button("Delete this project", disabled=not sure):
                _delete(project)
        with right:
            label = "Load a newer export, with all its files. Decisions carry over by item id."
            if files := st.file_uploader(label, accept_multiple_files=True):
                upload.begin(files, into=project)


def _delete(project: Project) -> None:
    bench = Workbench.of(project)
    for job in filter(None, (jobs.find(project.folder), bench.update_job)):
        job.cancelled.set()
        job.ended.wait()
    bench.close()
    project.delete()
    open_project(None, "data")
