"""A support agent as a LangGraph graph."""

import argparse

import shop
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def answer(question: str) -> str:
    tools = [tool(shop.get_order), tool(shop.refund)]
    model = ChatOpenAI(model="gpt-4o-mini").bind_tools(tools)

    def ask(state: MessagesState) -> dict[str, list[BaseMessage]]:
        return {
            "messages": [
                model.invoke([SystemMessage(shop.prompt()), *state["messages"]])
            ]
        }

    graph = StateGraph(MessagesState)
    graph.add_node("model", ask)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    final = graph.compile().invoke(MessagesState(messages=[HumanMessage(question)]))
    return str(final["messages"][-1].text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("question")
    print(answer(**vars(parser.parse_args())))
